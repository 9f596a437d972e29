/* The Case: one operator call, or a graph of them. docs/case.md describes its stored forms. */
#ifndef RK_CASE_CASE_H
#define RK_CASE_CASE_H

#include "case/array.h"

#include <rankle/graph.h>

enum {
    RK_CASE_VERSION = 4,
    RK_MAX_NODES = 4096,
    RK_MAX_GRAPH_TENSORS = 16384,
    RK_MAX_ATTRS = 256,
    RK_MAX_OUTPUTS = 256,
    RK_MAX_TRANSFORMATIONS = 16,
    RK_MAX_THREADS = 64
};
#define RK_MAX_BYTES ((size_t)256 << 20)

/* A tensor, a list of them, or, with neither list nor items, an omitted optional input. */
typedef struct rk_input {
    bool is_list;
    size_t count;
    rk_array *items;
    rk_value_kind kind; /* what the items stand for: see case/parts.h */
    const char *name;   /* in a graph; otherwise NULL */
    /* Of a kind that has named parts. Without an outline, the input is a list of those parts. */
    const struct rk_outline *outline;
    bool is_many; /* they are the parts of each in a list of values */
} rk_input;

/* A change that must keep the result. What `input` and `choice` mean depends on the name. */
typedef struct rk_transformation {
    const char *name;
    uint32_t input;
    uint32_t choice;
} rk_transformation;

/* How a call is made, as opposed to what it computes. Zero is the default of each. */
typedef struct rk_call_options {
    int threads; /* 0 means 1 */
    bool static_shapes;
    bool unoptimized;
    rk_open_axes open_axes;      /* with `static_shapes` */
    const char *disabled_passes; /* of the optimiser: NULL, or their names, separated by semicolons */
} rk_call_options;

/* How far a result may be from an expected value: `absolute` + `relative` x its magnitude. */
typedef struct rk_closeness {
    bool is_set; /* otherwise it follows from the value's dtype */
    double relative, absolute;
} rk_closeness;

/* Everything in a case lives in an arena, or is static. A graph's `op` is RK_GRAPH_OP and its `inputs` are
 * its named tensors, so that what edits the tensors of a call edits those of a graph. */
typedef struct rk_case {
    const char *op;
    int64_t opset;
    rk_input *inputs;
    size_t input_count;
    rk_attr *attrs; /* copies share the items of an attribute: replace them, never write to them */
    size_t attr_count;
    size_t outputs;              /* 0 leaves the count to the operator */
    const bool *omitted_outputs; /* NULL, or RK_MAX_OUTPUTS flags that copies share: see rk_case_omits */
    const rk_graph *graph;       /* NULL for one call. Copies share it: replace it, never write to it */
    rk_call_options options;
    rk_transformation *transformations;
    size_t transformation_count;
    rk_arrays expected;
    rk_closeness tolerance; /* of `expected` */
} rk_case;

/* A copy whose inputs, arrays and attributes can be replaced. It shares values and strings with `from`. */
rk_case rk_case_copy(rk_arena *arena, const rk_case *from);

/* NULL if that input is missing, omitted or a list. */
rk_array *rk_case_input(const rk_case *item, size_t index);
/* Every input tensor in order, with lists flattened and Nones left out. `arrays` has room for RK_MAX_INPUTS.
 */
size_t rk_case_arrays(const rk_case *item, rk_array **arrays);
/* The number of elements in all inputs. */
int64_t rk_case_elements(const rk_case *item);

/* Appends a tensor, or with NULL an omitted input. Returns the case's own copy, which never moves. */
rk_array *rk_case_add_input(rk_arena *arena, rk_case *item, const rk_array *array);
void rk_case_add_list(rk_arena *arena, rk_case *item, const rk_array *arrays, size_t count);

/* Whether the call leaves that output out, or any. Only the first `outputs` can be. */
bool rk_case_omits(const rk_case *item, size_t output);
bool rk_case_omits_any(const rk_case *item);
/* `output` is below RK_MAX_OUTPUTS. */
void rk_case_omit(rk_arena *arena, rk_case *item, size_t output);

const rk_attr *rk_case_attr(const rk_case *item, const char *name);
/* The attribute's value, or `preset` where it is absent or of another kind. */
int64_t rk_case_int(const rk_case *item, const char *name, int64_t preset);
double rk_case_real(const rk_case *item, const char *name, double preset);
const char *rk_case_string(const rk_case *item, const char *name, const char *preset);

/* Each adds the attribute or replaces it. Lists are copied; names and strings must outlive the case. */
void rk_case_set(rk_arena *arena, rk_case *item, rk_attr attr);
void rk_case_set_none(rk_arena *arena, rk_case *item, const char *name);
void rk_case_set_int(rk_arena *arena, rk_case *item, const char *name, int64_t value);
void rk_case_set_bool(rk_arena *arena, rk_case *item, const char *name, bool value);
void rk_case_set_real(rk_arena *arena, rk_case *item, const char *name, double value);
void rk_case_set_string(rk_arena *arena, rk_case *item, const char *name, const char *value);
void rk_case_set_ints(rk_arena *arena, rk_case *item, const char *name, const int64_t *values, size_t count);
void rk_case_set_reals(rk_arena *arena, rk_case *item, const char *name, const double *values, size_t count);
void rk_case_set_tensor(rk_arena *arena, rk_case *item, const char *name, const rk_array *value);
void rk_case_remove_attr(rk_case *item, const char *name);

/* The gate: RK_OK means that the case is within the limits and safe to call. Strides are not negative, and
 * two elements share memory only along a stride of 0, where their values agree. */
rk_status rk_case_check(const rk_case *item, rk_message *message);

#endif
