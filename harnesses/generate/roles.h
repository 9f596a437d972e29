/* What an argument's name says about its meaning. */
#ifndef RK_HARNESSES_GENERATE_ROLES_H
#define RK_HARNESSES_GENERATE_ROLES_H

#include <stdbool.h>
#include <stdint.h>

typedef enum rk_role {
    /* Tensors of data. */
    RK_ROLE_OPERAND,
    RK_ROLE_IMAGE,
    RK_ROLE_MATRIX,
    RK_ROLE_VECTOR,
    RK_ROLE_FILTER,
    RK_ROLE_WEIGHT,
    RK_ROLE_BIAS,
    RK_ROLE_PARAMETER, /* one for each channel, or one for all */
    RK_ROLE_SCALAR,
    RK_ROLE_GRADIENT, /* has the shape of a result */
    RK_ROLE_UPDATES,  /* goes where the indices say */
    RK_ROLE_STATE,    /* of a recurrent network */
    RK_ROLE_LAYERS,   /* its weights and biases, in one list */
    RK_ROLE_GRID,
    RK_ROLE_ROWS, /* each of `length` numbers, such as boxes */
    RK_ROLE_SCALES,
    RK_ROLE_MASK,
    /* Tensors of integers that point into data. */
    RK_ROLE_INDEX,
    RK_ROLE_SEGMENTS,
    RK_ROLE_LABELS,
    RK_ROLE_PIVOTS,
    /* Integers and short lists of them, as tensors or as attributes. */
    RK_ROLE_NUMBER, /* `length` of them; a single one if that is 0 */
    RK_ROLE_COUNT,
    RK_ROLE_EXTENT,
    RK_ROLE_AXIS,
    RK_ROLE_AXES,
    RK_ROLE_PERMUTATION,
    RK_ROLE_SHAPE,
    RK_ROLE_SIZE, /* a count, a shape, or the spatial part of a result's shape */
    RK_ROLE_FILTER_SHAPE,
    RK_ROLE_LAST_DIMS,
    RK_ROLE_LENGTHS,
    RK_ROLE_OFFSETS,
    RK_ROLE_PARTS,
    RK_ROLE_BEGIN,
    RK_ROLE_END,
    RK_ROLE_REPEATS,
    RK_ROLE_KERNEL,
    RK_ROLE_STRIDE,
    RK_ROLE_DILATION,
    RK_ROLE_PADS,
    RK_ROLE_BLOCK,
} rk_role;

/* A set of roles: RK_ROLES(SHAPE) | RK_ROLES(SIZE). */
#define RK_ROLES(role) ((uint64_t)1 << RK_ROLE_##role)

typedef struct rk_meaning {
    const char *words;
    rk_role role;
    double least, most; /* the usual values; both 0 where nothing is known */
    int length;
    bool ambiguous; /* the words as often name a plain operand */
} rk_meaning;

/* Tries the whole name, then each shorter ending of it, then each word from last to first. Letter case and
 * the digits that end a word do not count. Never NULL. */
const rk_meaning *rk_meaning_of(const char *name);
/* The meaning of a name that says nothing. */
extern const rk_meaning rk_plain_meaning;

static inline bool rk_meaning_has_range(const rk_meaning *meaning) {
    return meaning->least != 0 || meaning->most != 0;
}

#endif
