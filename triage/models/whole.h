/* Running a model as it was saved: see rankle/model_file.h. */
#ifndef RK_TRIAGE_MODELS_WHOLE_H
#define RK_TRIAGE_MODELS_WHOLE_H

#include "case/onnx/draw.h"
#include "case/onnx/model.h"
#include "triage/graphs/fault.h"

/* One model's file, on one target. */
typedef struct rk_whole_model {
    const rk_triage_options *options;
    rk_worker *worker;
    rk_runner *runner;
    char *why_not; /* it cannot be run whole; or NULL */
    rk_attr attrs[2];
    size_t attr_count;
    rk_arena arena;
    /* A model that is not stored in its Case has a worker and a runner of its own. */
    rk_target *own_target;
} rk_whole_model;

/* Whether the library loads models. */
bool rk_runs_models(const rk_target *target);

/* `shared` has the options, and the worker and runner to use for a small model. `scratch` is a folder for
 * this model alone. A model that cannot be run is no error, but sets `why_not`. */
bool rk_whole_model_open(rk_whole_model *whole, const rk_graph_lab *shared, const char *scratch,
                         const char *path, rk_onnx_model *model, GError **error);
void rk_whole_model_clear(rk_whole_model *whole);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(rk_whole_model, rk_whole_model_clear)

/* The Case, with the inputs of this run and no `expected`. It lives as long as the run. */
bool rk_whole_model_case(const rk_whole_model *whole, rk_onnx_model *model, rk_case *item, GError **error);
/* Replays it with those oracles, and keeps the outputs. `patience` multiplies the time limit. */
bool rk_whole_model_run(const rk_whole_model *whole, rk_arena *arena, const rk_case *item, unsigned oracles,
                        size_t patience, rk_replayed *replayed, GError **error);
/* Whether the library does not refuse the inputs of this run, with its optimiser off. `why` may be NULL. */
bool rk_whole_model_takes(const rk_whole_model *whole, rk_onnx_model *model, rk_message *why);

/* Sizes for open dimensions, from small ones to those that image models insist on. */
extern const rk_onnx_draw rk_size_ranges[];
enum { RK_SIZE_RANGES = 7 };

#endif
