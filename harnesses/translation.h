/* Taking a case in its home dialect to one of the native operators that mean the same. */
#ifndef RK_HARNESSES_TRANSLATION_H
#define RK_HARNESSES_TRANSLATION_H

#include "harnesses/operator.h"

/* The attribute by which a case of a described operator chooses among them: "via": "lib::pad". Without it,
 * or on a target that lacks that operator, the case takes the first translation that fits. No kernel and no
 * library sees it. */
#define RK_VIA "via"

/* A second native operator for what a translation's own computes. Its first results are laid out alike. */
typedef struct rk_synonym {
    const char *of, *op; /* "lib::abs", "lib::absolute" */
    /* Edits a call of `of`, which may be invalid, and already has the new name. False where the two would not
     * mean the same. NULL takes the call as it is. */
    bool (*rewrite)(rk_arena *arena, rk_case *native);
} rk_synonym;

/* Up to the first with no `op`. */
extern const rk_synonym rk_synonyms[];

/* The operator that the case chooses, or NULL. */
const char *rk_via_of(const rk_case *item);
/* The case without that attribute. It shares all else with `item`. */
rk_case rk_without_via(rk_arena *arena, const rk_case *item);
/* Whether the case is a call of `op`, under that name or by its choice. */
bool rk_case_calls(const rk_case *item, const char *op);

/* False where `way` does not fit `home`. */
bool rk_translate(rk_arena *arena, const rk_case *home, const rk_translation *way, rk_case *native);
/* Translates to `op`, directly or as a synonym, and gives the translation that led there. NULL if none does.
 */
const rk_translation *rk_translate_to(rk_arena *arena, const rk_case *home, const char *op, rk_case *native);

enum { RK_MOST_NATIVES = 24, RK_MOST_DESCRIPTIONS = 4 };

/* Each fills `found`, up to `most` items, and returns the count. */

/* The native operators that a description serves: its translations in order, then their synonyms. */
size_t rk_natives_of(const rk_operator *described, const char **found, size_t most);
/* The descriptions that serve a native operator. */
size_t rk_descriptions_of(const char *op, const rk_operator **found, size_t most);

#endif
