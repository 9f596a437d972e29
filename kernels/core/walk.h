/* The one strided iterator, and access to the elements that it visits. */
#ifndef RK_KERNELS_WALK_H
#define RK_KERNELS_WALK_H

#include <rankle/tensor.h>

#include <string.h>

enum { RK_WALK_OPERANDS = 5 };

typedef struct rk_walk {
    int64_t position;             /* counts the visits, in row-major order */
    int64_t index[RK_MAX_RANK];   /* where the walk is, on each axis */
    int64_t at[RK_WALK_OPERANDS]; /* that element's offset in each operand */

    int64_t count;
    const rk_shape *shape;
    size_t operands;
    int64_t steps[RK_WALK_OPERANDS][RK_MAX_RANK];
} rk_walk;

/* Each operand must broadcast to `shape`, which outlives the walk. A NULL operand stays at offset 0. */
rk_walk rk_walk_start(const rk_shape *shape, const rk_tensor *const *operands, size_t count);
void rk_walk_step(rk_walk *walk);

/* Visits every index of a shape:  RK_WALK(walk, &out->shape, out, x) rk_put(out, walk.at[0], ...); */
#define RK_WALK(walk, shape, ...)                                                                            \
    for (rk_walk walk = rk_walk_start(shape, (const rk_tensor *[]){__VA_ARGS__},                             \
                                      sizeof((const rk_tensor *[]){__VA_ARGS__}) / sizeof(void *));          \
         (walk).position < (walk).count; rk_walk_step(&(walk)))

/* The offset of the element at `index`, which has an entry for each axis. */
int64_t rk_offset(const rk_tensor *tensor, const int64_t *index);
/* The offset of the element that comes `position`th in row-major order. */
int64_t rk_offset_of_position(const rk_tensor *tensor, int64_t position);

static inline rk_scalar rk_get(const rk_tensor *tensor, int64_t offset) {
    return rk_load(tensor->dtype, tensor->data, offset);
}

static inline double rk_get_real(const rk_tensor *tensor, int64_t offset) {
    return rk_scalar_to_real(tensor->dtype, rk_get(tensor, offset));
}

static inline void rk_put(const rk_tensor *tensor, int64_t offset, rk_scalar value) {
    rk_store(tensor->dtype, tensor->data, offset, value);
}

static inline void rk_put_real(const rk_tensor *tensor, int64_t offset, double value) {
    rk_put(tensor, offset, rk_scalar_from_real(tensor->dtype, value));
}

/* Copies one element bit for bit, between tensors of one dtype. */
static inline void rk_move(const rk_tensor *to, int64_t to_offset, const rk_tensor *from,
                           int64_t from_offset) {
    int64_t size = (int64_t)rk_dtype_size(to->dtype);
    memcpy((char *)to->data + to_offset * size, (const char *)from->data + from_offset * size, (size_t)size);
}

#endif
