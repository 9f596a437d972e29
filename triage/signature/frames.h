/* The frames in a log, as the checkers and the sanitizers print them, and which of them is to blame. */
#ifndef RK_TRIAGE_SIGNATURE_FRAMES_H
#define RK_TRIAGE_SIGNATURE_FRAMES_H

#include "triage/signature/symbols.h"

typedef struct rk_frame {
    unsigned number;
    char *module; /* empty if unknown */
    uint64_t offset;
    GArray *places; /* as from rk_symbols_places */
} rk_frame;

/* NULL if the line is no frame. One that the log does not name is looked up in its module. */
rk_frame *rk_frame_parse(const char *line);
void rk_frame_free(void *frame);
/* Appends a line for each place, without the last newline, and without the module's folder. */
void rk_frame_print(const rk_frame *frame, GString *out);

/* Both are for g_free, and may be NULL. */
typedef struct rk_culprit {
    char *function;
    char *site; /* "file.c:12" or "lib.so+0x1f2e": where it failed, or called the helper that did */
} rk_culprit;

/* The innermost function of `stack` that belongs to an operator's kernel, rather than to the runtime or a
 * general helper. Where there is none before the dispatcher or the plug-in, the site is the library's
 * innermost frame. */
rk_culprit rk_frames_culprit(const GPtrArray *stack);
/* The step of loading a model that ran the kernel, if that is what should have limited its memory; or NULL.
 */
char *rk_frames_loading_step(const GPtrArray *stack);

#endif
