#include "harnesses/oracles/trial.h"

#include "harnesses/reference.h"

rk_solved rk_solve(const rk_executor *executor, rk_arena *arena, rk_case item) {
    rk_solved solved = {.item = item, .status = RK_UNSUPPORTED};
    const rk_operator *described = rk_operator_find(item.op);
    if (described)
        solved.status = rk_reference_run(
            arena, &item, executor->reference_budget ? executor->reference_budget : executor->budget,
            &solved.reference, NULL);
    solved.described = solved.status == RK_OK ? described : NULL;
    return solved;
}
