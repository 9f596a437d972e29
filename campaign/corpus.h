/* The Cases that a campaign keeps: CAMPAIGN/corpus/TARGET/OPERATOR/HASH.pb. */
#ifndef RK_CAMPAIGN_CORPUS_H
#define RK_CAMPAIGN_CORPUS_H

#include "host/worker.h"

/* Stands for a target: every target's campaign starts from what is kept under it, by native operator. */
#define RK_IMPORTED "imported"

/* A new string. With a NULL `name`, the folder that holds all of the target's operators. */
char *rk_corpus_folder(const char *campaign, const char *target_label, const char *name);

/* Whether Rankle named the file, after its contents. Any other was put there by the user. */
bool rk_corpus_is_hashed(const char *path);

/* The same, and nobody has changed it since. `item` is what it holds. */
bool rk_corpus_is_untouched(const char *path, const rk_case *item);
/* Whether its name says that it is meant as a Case, and not as a note. */
bool rk_corpus_is_case_name(const char *path);

/* Stores a case under the hash of its bytes, whole or not at all. */
bool rk_corpus_add(const char *folder, const rk_case *item, GError **error);
/* The same for a case that is in the file `from`, on the same file system, which it takes. */
bool rk_corpus_move(const char *folder, const char *from, const rk_case *item, GError **error);

/* What becomes of files that cannot be read. One of Rankle's own is named on standard error, and moved to
 * CAMPAIGN/unreadable/. A user's stays, and if it is named as a Case it gets a line in `unread`, as does a
 * folder that cannot be listed. */
typedef struct rk_corpus_faults {
    const char *campaign;
    GPtrArray *unread; /* takes new strings */
} rk_corpus_faults;

/* Calls `visit` on each Case in a folder, which may be missing. The case lasts for the call; false stops.
 * Without `faults`, what cannot be read is passed over. */
typedef bool rk_corpus_visitor(void *context, const char *path, const rk_case *item);
void rk_corpus_each(const char *folder, const rk_corpus_faults *faults, rk_corpus_visitor *visit,
                    void *context);

/* Does nothing to a corpus of a usual size. Of a larger one it keeps the Cases that reach a block which no
 * smaller Case does, and the smallest of the rest. */
bool rk_corpus_prune(const char *folder, const rk_target *target, GError **error);

#endif
