/* The one comparison that every oracle goes through. */
#ifndef RK_HARNESSES_COMPARE_H
#define RK_HARNESSES_COMPARE_H

#include "harnesses/oracles/trial.h"

typedef struct rk_claim rk_claim;
struct rk_claim {
    unsigned oracle;
    const char *source; /* ends the summary: "the reference gives" */
    rk_arrays expected;
    /* Called only once the results differ. Gives a float64 array of absolute errors for each expected output,
     * or false if the difference proves nothing. */
    bool (*bound)(rk_trial *trial, rk_claim *claim, rk_arrays *bounds);
    const void *context;
    rk_second_call second;      /* the call that gave `expected`, if one did; it must live in the arena */
    const rk_arrays *unrounded; /* or NULL: that call's own results, where `expected` rounds them */
    /* Optional. Where the second call has the element that differs; without it, at the same position. */
    int64_t (*locate)(const rk_claim *claim, const rk_wrong *wrong);
    /* Optional. Whether that difference comes from an overflow that is allowed: see overflow.h. */
    bool (*overflows)(const rk_trial *trial, const rk_claim *claim, const rk_wrong *wrong);
    unsigned gate;   /* the oracle whose exclusions apply; 0 for `oracle` */
    bool is_demand;  /* the user's: no gate, no allowance beyond `bound`, and no output may be missing */
    bool fills_gaps; /* it stands for the elements that a trusted reference has no bound for */
    bool shows_stray_bytes; /* a difference is an uninitialized result */
    rk_arrays bounds;       /* what `bound` gave */
};

/* Whether the gate lets the claim through, and it speaks of an output that the trial has. If so, the trial
 * counts as compared. */
bool rk_admits(rk_trial *trial, const rk_claim *claim);
/* Asks rk_admits, then compares the trial's outputs with the claim's. True if it has filled in the
 * judgement's `wrong`, which does not yet say what is right: see rk_expect_answer. */
bool rk_objects(rk_trial *trial, rk_claim *claim);

/* Sets `difference`, which is NULL if there is none, `output`, `element` and `tolerance`. */
rk_wrong rk_first_difference(const rk_claim *claim, const rk_arrays *actual, const rk_arrays *bounds);
/* "Element 0 of output 0 is 1.0, but the reference gives 2.0." */
const char *rk_difference_text(rk_arena *arena, const rk_claim *claim, const rk_arrays *outputs,
                               const rk_wrong *wrong);
__attribute__((format(printf, 2, 3))) const char *rk_sentence(rk_arena *arena, const char *format, ...);

bool rk_has_output(const rk_arrays *outputs, size_t output);
/* What is added to each bound of a dtype, since libraries may flush denormals. */
double rk_flushed(rk_dtype dtype);
/* Whether the outputs that both have are equal. All NaNs are equal, and so are the two zeros. */
bool rk_same_outputs(const rk_arrays *left, const rk_arrays *right);
/* Between two elements at one position of arrays of one dtype, or one kind of float: 0 if they are equal, NaN
 * if only one is NaN. */
double rk_distance(const rk_array *left, const rk_array *right, int64_t position);
/* Of an element, which may be complex. */
double rk_magnitude(const rk_array *array, int64_t position);
/* The same dtype and shape. */
bool rk_same_form(const rk_array *left, const rk_array *right);

#endif
