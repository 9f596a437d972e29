/* What a process and all that it forks know about the watched code, in memory that they share. No call takes
 * a lock, so a process may be killed at any instruction. */
#ifndef RK_PROBES_COVERAGE_JOURNAL_H
#define RK_PROBES_COVERAGE_JOURNAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The number of a watched byte, of code or of counters. The first is 1. */
typedef uint32_t rk_code_offset;

/* What is known of a place. A mark is never taken away. */
typedef enum rk_mark {
    RK_MARK_BYTE = 0xff,       /* the byte that a breakpoint replaces, unless a function starts here */
    RK_MARK_LEADER = 1 << 8,   /* a block may start here */
    RK_MARK_PROVEN = 1 << 9,   /* and more than a call before it says so */
    RK_MARK_RAN = 1 << 10,     /* an instruction of a reached block starts here */
    RK_MARK_WATCHED = 1 << 11, /* an indirect jump that traps until it is retired */
    /* Each of these is given by rk_journal_add, and has a list. */
    RK_MARK_REACHED = 1 << 12,
    RK_MARK_LISTED = 1 << 13, /* a jump table names it */
    RK_MARK_RETIRED = 1 << 14,

    RK_MARK_SWEPT = 1 << 15, /* decoding straight through the function starts an instruction here */
} rk_mark;

/* Makes room for the places below `end`. False, with errno, if there is none. */
bool rk_journal_open(rk_code_offset end);

unsigned rk_journal_marks(rk_code_offset place);
void rk_journal_mark(rk_code_offset place, unsigned marks);
/* A count from 0 to 255, kept at a place that starts no instruction. */
unsigned rk_journal_tally(rk_code_offset place);
void rk_journal_set_tally(rk_code_offset place, unsigned tally);

/* Marks the place and appends it to that mark's list. False if it was there already. */
bool rk_journal_add(rk_mark list, rk_code_offset place);
size_t rk_journal_length(rk_mark list);
/* The entry at `index`, which is at most the length, or 0 at the end of the list. */
rk_code_offset rk_journal_entry(rk_mark list, size_t index);

#endif
