/* What one line of a log says about a fault. */
#ifndef RK_TRIAGE_SIGNATURE_SYMPTOM_H
#define RK_TRIAGE_SIGNATURE_SYMPTOM_H

#include "harnesses/kind.h"

#include <glib.h>
#include <stdbool.h>

enum {
    RK_SYMPTOM_CHECKER = 1 << 0,   /* only a checker notices it */
    RK_SYMPTOM_ELSEWHERE = 1 << 1, /* the stack shows where it was noticed, which says nothing of the cause */
    RK_SYMPTOM_CANARY = 1 << 2,
};

typedef struct rk_symptom {
    rk_kind kind;
    const char *title; /* leads the signature */
    char *detail;      /* tells such faults in one function apart; may be NULL */
    char *words;       /* the log's own */
    unsigned flags;
} rk_symptom;

/* The first line of a checker's or a sanitizer's report. Each of these returns NULL for any other. */
rk_symptom *rk_symptom_of_report(const char *line);
/* What a library prints before it aborts. */
rk_symptom *rk_symptom_of_last_words(const char *line);
/* A signal that a fault raises, as opposed to one that is sent to stop a process. */
rk_symptom *rk_symptom_of_signal(int number);

void rk_symptom_free(rk_symptom *symptom);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(rk_symptom, rk_symptom_free)

#endif
