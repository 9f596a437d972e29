/* The facts that all arguments of one case are drawn from: a main shape, an axis, a window and so on. */
#ifndef RK_HARNESSES_GENERATE_GEOMETRY_H
#define RK_HARNESSES_GENERATE_GEOMETRY_H

#include "harnesses/conventions.h"
#include "harnesses/generate/draft.h"
#include "harnesses/generate/roles.h"

enum {
    RK_GEOMETRY_RANK = 8,
    RK_GEOMETRY_SPATIAL = 3,
    RK_GEOMETRY_ARGUMENTS = 64,
    RK_GEOMETRY_LIST = 2 * RK_MAX_RANK
};

typedef enum rk_shape_pattern {
    RK_PATTERN_ALIKE,     /* operands have the main shape, or broadcast to it */
    RK_PATTERN_EQUAL,     /* all dimensions are equal, often 1, and ranks differ */
    RK_PATTERN_BESIDE,    /* scalars and vectors beside one main tensor */
    RK_PATTERN_CHAIN,     /* matrices that can be multiplied */
    RK_PATTERN_SQUARE,    /* square matrices, and right-hand sides */
    RK_PATTERN_IMAGE,     /* a batch of images, with a window that slides over them */
    RK_PATTERN_SPARSE,    /* indices, values and shape of a sparse tensor */
    RK_PATTERN_RECURRENT, /* inputs, states and the weights of gates */
} rk_shape_pattern;

typedef enum rk_indexing {
    RK_INDEX_ALONG, /* `picks` positions along the axis */
    RK_INDEX_ALIKE, /* one for each element */
    RK_INDEX_TUPLES /* `picks` tuples of `depth` coordinates */
} rk_indexing;

typedef struct rk_drawn_window {
    int rank; /* of the spatial axes */
    int first_axis, channel_axis;
    int64_t kernel[RK_GEOMETRY_SPATIAL], stride[RK_GEOMETRY_SPATIAL], dilation[RK_GEOMETRY_SPATIAL],
        pad[RK_GEOMETRY_SPATIAL];
    bool slides;       /* false for a window that changes nothing */
    bool same_padding; /* pads by name, so that only the stride shrinks the result */
} rk_drawn_window;

typedef struct rk_geometry {
    rk_draft *draft;
    const rk_schema *schema;
    const rk_meaning *inputs[RK_GEOMETRY_ARGUMENTS], *attrs[RK_GEOMETRY_ARGUMENTS];
    uint64_t roles; /* those that the arguments surely have */
    int factors;    /* inputs that are named as matrices or vectors */
    const rk_argument_style *style;
    rk_shape_pattern pattern;
    bool wild;    /* some arguments ignore the geometry */
    bool lawless; /* all do */
    bool terse;   /* most optional arguments are omitted */
    rk_dtype dtype;
    rk_value_kind kind; /* that the arguments which take it mostly get */

    /* Ranks are at most RK_GEOMETRY_RANK, and the main shape's count does not overflow. */
    rk_shape main, result, filter, parameter;
    int64_t axes[RK_GEOMETRY_RANK]; /* a permutation; the first is the axis that the operator works along */
    int chosen;                     /* how many of them lists of axes, starts and ends cover */
    rk_indexing indexing;
    int64_t picks;
    int depth;
    int64_t parts; /* of a split */
    int64_t gates;
    rk_drawn_window window;

    /* What has been drawn so far. */
    int operands, single_axes;
    rk_shape previous;
} rk_geometry;

/* `main` is NULL, or the shape to build the geometry around. */
void rk_geometry_draw(rk_geometry *geometry, rk_draft *draft, const rk_schema *schema,
                      const rk_argument_style *style, const rk_shape *main);

/* A dimension of the main shape, counted from the end if negative; 1 where there is none. */
int64_t rk_geometry_dim(const rk_geometry *geometry, int64_t axis);
/* The least of its dimensions, and so a bound for an index along any axis. */
int64_t rk_geometry_least_dim(const rk_geometry *geometry);
/* Whether the next argument ignores the geometry. */
bool rk_geometry_strays(const rk_geometry *geometry);
bool rk_geometry_omits(const rk_geometry *geometry);
/* `meaning`, or, half the time for an ambiguous one, the plain meaning. */
const rk_meaning *rk_geometry_settle(const rk_geometry *geometry, const rk_meaning *meaning);

/* Integers for a role, with the shape that they would have as a tensor. */
typedef struct rk_integers {
    rk_shape shape;
    int count;
    int64_t values[RK_GEOMETRY_LIST];
} rk_integers;

typedef enum rk_form_wanted { RK_WANT_ANY, RK_WANT_ONE, RK_WANT_LIST } rk_form_wanted;

/* With RK_WANT_ONE there is at least one value. */
rk_integers rk_geometry_integers(rk_geometry *geometry, const rk_meaning *meaning, rk_form_wanted wanted);
double rk_geometry_real(const rk_geometry *geometry, const rk_meaning *meaning);
/* Item `position` of an input. */
rk_array rk_geometry_tensor(rk_geometry *geometry, const rk_meaning *meaning, rk_dtype dtype,
                            size_t position);
/* These two read the inputs that the case already has. */
const char *rk_geometry_string(const rk_geometry *geometry, const rk_attr_schema *attr);
void rk_geometry_set_attr(rk_geometry *geometry, const rk_attr_schema *attr, const rk_meaning *meaning);

#endif
