/* The kernels' plug-in in this process, with a place to inject a fault into its results. */
#ifndef RK_TESTS_ORACLES_RIG_H
#define RK_TESTS_ORACLES_RIG_H

#include "harnesses/oracles/judge.h"
#include "tests/unit/json_case.h"

/* Edits the first result, which is dense. `poison` is the checker's for this call. */
typedef void (*injection)(const rk_request *request, rk_tensor *result, uint8_t poison);
/* What the checker fills slack by, in this call. */
uint8_t slack_poison(void);

/* A plug-in that claims `abilities`. Besides its own operators it has "bare::NAME" for each "onnx::NAME",
 * which nothing describes. `fault` may be NULL. Each call replaces the rig before it. */
rk_executor open_rig(rk_arena *arena, unsigned abilities, injection fault);

/* Runs the case, which the plug-in must accept, and judges it. */
rk_judgement judge_case(const rk_judge *judge, rk_arena *arena, const rk_case *item);

#endif
