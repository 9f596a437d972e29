/* Which wrong results are worth handing to triage. Several faults of one operator may share a signature. */
#ifndef RK_HARNESSES_SEARCH_REPORTED_H
#define RK_HARNESSES_SEARCH_REPORTED_H

#include "case/case.h"

/* Starts as zeros. When it is full, it forgets the oldest. */
typedef struct rk_reported {
    uint32_t count;
    struct {
        uint64_t signature, circumstances;
    } cases[512];
} rk_reported;

/* Notes the case and gives true, unless it most likely shows a fault that has been reported: it has all the
 * circumstances of an earlier case of that signature, or there have been eight of those. Circumstances are
 * the inputs and attributes that are given, and strides, emptiness and values that are huge or not finite. */
bool rk_note_wrong_case(rk_reported *reported, const char *signature, const rk_case *item);

#endif
