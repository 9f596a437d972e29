/* The operands of the comparisons that keep watched code from being reached: those of branches that have only
 * ever gone one way. It needs breakpoint coverage, and logs nothing without. */
#ifndef RK_PROBES_COMPARISONS_H
#define RK_PROBES_COMPARISONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { RK_LONGEST_WORD = 31 };

typedef enum rk_compared {
    RK_COMPARED_INTEGERS,
    RK_COMPARED_REALS,
    RK_COMPARED_WORD, /* the branch tests the result of a call that was given this word */
} rk_compared;

typedef struct rk_comparison {
    uint32_t site; /* the same for one branch in all the processes of a worker */
    rk_compared kind;
    uint8_t size;     /* of an integer, in bytes */
    bool is_constant; /* the second operand is */
    union {
        /* Sign-extended. A test of bits gives the value, and a near one that would go the other way. */
        int64_t integers[2];
        double reals[2];
        char word[RK_LONGEST_WORD + 1];
    };
} rk_comparison;

/* The branches that have run so far, such as those of a library's start-up, are never logged. */
void rk_comparisons_ignore_known(void);

/* Between these two, such a branch traps the first few times that it runs, and goes on as it would have. One
 * that earlier calls have often logged is mostly left alone. Only this process's code changes. The first
 * gives the number of branches that it watches, and the second that of the entries in `log`. */
size_t rk_comparisons_begin(rk_comparison *log, size_t capacity);
size_t rk_comparisons_end(void);

#endif
