/* Two results that must agree, of which either may be the wrong one. */
#ifndef RK_HARNESSES_ORACLES_TWO_CALLS_H
#define RK_HARNESSES_ORACLES_TWO_CALLS_H

#include "harnesses/oracles/comparison/compare.h"

/* As rk_objects, for a claim that may itself be wrong. Where a trusted reference knows the result, it
 * decides: either the judgement's `wrong` expects the reference's answer, or the trial's result stands, and
 * the judgement has a note. Elsewhere `wrong` expects nothing, and has the claim's second call. */
bool rk_disputes(rk_trial *trial, rk_claim *claim);

/* A `bound` for a claim from another run: one of the two below. False unless the trial's result repeats. */
bool rk_bound_two_runs(rk_trial *trial, rk_claim *claim, rk_arrays *bounds);
/* Twice the description's bounds, since both results are rounded. False if `other` does not have the
 * reference's shapes. */
bool rk_bound_both_sides(const rk_trial *trial, const rk_arrays *other, rk_arrays *bounds);
/* A multiple of how far the trial's result moves with its inputs. False if they change more than its values.
 */
bool rk_bound_by_sensitivity(const rk_trial *trial, const rk_arrays *other, rk_arrays *bounds);

#endif
