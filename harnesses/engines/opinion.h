/* Second opinions: processes that answer a call in another way. A library's target.ini declares them, and
 * scripts/serve_opinion.py is their other end. Each starts when it is first asked, inside the worker's
 * sandbox, and then serves all of the worker's children. */
#ifndef RK_HARNESSES_OPINION_H
#define RK_HARNESSES_OPINION_H

#include "case/array.h"

typedef struct rk_opinion rk_opinion;

/* Reads the declarations from the environment, and starts nothing. Call it once, before the worker forks. */
void rk_opinions_open(void);
/* In a hurry, no one waits for an opinion to start, and all of them together get a small share of the time.
 * Otherwise each question is answered, however long that takes. */
void rk_opinions_hurry(bool hurried);

/* NULL if the target declares none of that name. */
rk_opinion *rk_opinion_named(const char *name);
/* The value of a key in its declaration, or NULL. */
const char *rk_opinion_setting(const rk_opinion *opinion, const char *key);
/* Why it answers no call of the library's operator, or NULL. */
const char *rk_opinion_why_not(const rk_opinion *opinion, const char *op);
/* Whether to ask it now. It starts the process if none is running. */
bool rk_opinion_is_ready(rk_opinion *opinion);

/* An output that it does not know has no dtype. The others are float64, complex128, int64 or uint64. */
typedef struct rk_opinion_answer {
    rk_arrays outputs;
    rk_arrays doubts;    /* float64: how far off each element may be by the opinion's own fault */
    const char *refusal; /* NULL, or the library's error in place of outputs */
} rk_opinion_answer;

/* `script` is the plug-in's repro.py. False if the opinion declines, dies or runs out of time. */
bool rk_opinion_ask(rk_opinion *opinion, rk_arena *arena, const char *op, const char *script,
                    rk_opinion_answer *answer);

#endif
