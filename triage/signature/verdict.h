/* What the log of a dead process says: the kind of fault, and a signature to group it by. */
#ifndef RK_TRIAGE_SIGNATURE_VERDICT_H
#define RK_TRIAGE_SIGNATURE_VERDICT_H

#include "harnesses/kind.h"

#include <glib.h>
#include <stdbool.h>

typedef struct rk_verdict {
    rk_kind kind;
    char *signature;    /* one line, with no address, line number, size or dtype in it */
    char *summary;      /* one sentence on what happened, for a person */
    char *site;         /* as in rk_culprit; NULL where the stack does not show the cause */
    const char *access; /* "read" or "write" for an invalid access, where the log tells; otherwise NULL */
    char *log;          /* the log, with its frames named */
    bool needs_trace;   /* a canary was hit: replay with `trace` to learn which instruction wrote */
    bool needs_checker; /* without the guard allocator or a sanitizer the process may well go on */
    bool after_refusal; /* it came after the cap had refused an allocation */
    guint64 refused;    /* the bytes of that allocation */
} rk_verdict;

/* `wait_status` is waitpid's. `op` stands in where the stack names nothing. NULL if the process ended well,
 * or with neither a report nor a signal that a fault raises. One signature may come with several kinds, since
 * a bad index is `out-of-bounds` or a `crash` as its value has it. The log is any bytes; the verdict's
 * strings are UTF-8. Symbols are cached, and threads may share this. */
rk_verdict *rk_verdict_read(const char *log, int wait_status, const char *op);
void rk_verdict_free(rk_verdict *verdict);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(rk_verdict, rk_verdict_free)

/* A stored finding may be signed with a registrar's name. This is the signature that its fault gets now, as a
 * new string. */
char *rk_signature_today(const char *signature, const char *op);

#endif
