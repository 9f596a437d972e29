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
};

/* Asks the gate, then compares the trial's outputs with the claim's. True if it has filled in the judgement's
 * `wrong`. Outputs that either side lacks are not compared. */
bool rk_objects(rk_trial *trial, rk_claim *claim);

/* Whether the outputs that both have are equal. All NaNs are equal, and so are the two zeros. */
bool rk_same_outputs(const rk_arrays *left, const rk_arrays *right);
/* Between two elements at one position of arrays of one dtype: 0 if they are equal, NaN if only one is NaN.
 */
double rk_distance(const rk_array *left, const rk_array *right, int64_t position);
/* Of an element, which may be complex. */
double rk_magnitude(const rk_array *array, int64_t position);
/* The same dtype and shape. */
bool rk_same_form(const rk_array *left, const rk_array *right);

#endif
