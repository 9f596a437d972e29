/* The facts that all arguments of one case are drawn from: a main shape, an axis, a window and so on. */
#ifndef RK_HARNESSES_GENERIC_SCENE_H
#define RK_HARNESSES_GENERIC_SCENE_H

#include "harnesses/generic/generate.h"
#include "harnesses/generic/roles.h"

enum { RK_SCENE_RANK = 8, RK_SCENE_SPATIAL = 3, RK_SCENE_ARGUMENTS = 64, RK_SCENE_LIST = 2 * RK_MAX_RANK };

/* Libraries differ in where channels go, and in how they list strides and pads. */
typedef enum rk_convention { RK_LIKE_ONNX, RK_LIKE_TENSORFLOW, RK_LIKE_TORCH } rk_convention;

typedef enum rk_plan {
    RK_PLAN_ALIKE,     /* operands have the main shape, or broadcast to it */
    RK_PLAN_EQUAL,     /* all dimensions are equal, often 1, and ranks differ */
    RK_PLAN_BESIDE,    /* scalars and vectors beside one main tensor */
    RK_PLAN_CHAIN,     /* matrices that can be multiplied */
    RK_PLAN_SQUARE,    /* square matrices, and right-hand sides */
    RK_PLAN_IMAGE,     /* a batch of images, with a window that slides over them */
    RK_PLAN_SPARSE,    /* indices, values and shape of a sparse tensor */
    RK_PLAN_RECURRENT, /* inputs, states and the weights of gates */
} rk_plan;

typedef enum rk_indexing {
    RK_INDEX_ALONG, /* `picks` positions along the axis */
    RK_INDEX_ALIKE, /* one for each element */
    RK_INDEX_TUPLES /* `picks` tuples of `depth` coordinates */
} rk_indexing;

typedef struct rk_window {
    int rank; /* of the spatial axes */
    int first_axis, channel_axis;
    int64_t kernel[RK_SCENE_SPATIAL], stride[RK_SCENE_SPATIAL], dilation[RK_SCENE_SPATIAL],
        pad[RK_SCENE_SPATIAL];
    bool slides;       /* false for a window that changes nothing */
    bool same_padding; /* pads by name, so that only the stride shrinks the result */
} rk_window;

typedef struct rk_scene {
    rk_draft *draft;
    const rk_schema *schema;
    const rk_meaning *inputs[RK_SCENE_ARGUMENTS], *attrs[RK_SCENE_ARGUMENTS];
    uint64_t roles; /* those that the arguments surely have */
    int factors;    /* inputs that are named as matrices or vectors */
    rk_convention convention;
    rk_plan plan;
    bool wild;    /* some arguments ignore the scene */
    bool lawless; /* all do */
    bool terse;   /* most optional arguments are omitted */
    rk_dtype dtype;

    /* Ranks are at most RK_SCENE_RANK, and the main shape's count does not overflow. */
    rk_shape main, result, filter, parameter;
    int64_t axes[RK_SCENE_RANK]; /* a permutation; the first is the axis that the operator works along */
    int chosen;                  /* how many of them lists of axes, starts and ends cover */
    rk_indexing indexing;
    int64_t picks;
    int depth;
    int64_t parts; /* of a split */
    int64_t gates;
    rk_window window;

    /* What has been drawn so far. */
    int operands, single_axes;
    rk_shape previous;
} rk_scene;

/* `main` is NULL, or the shape to build the scene around. */
void rk_scene_draw(rk_scene *scene, rk_draft *draft, const rk_schema *schema, const rk_shape *main);

/* A dimension of the main shape, counted from the end if negative; 1 where there is none. */
int64_t rk_scene_dim(const rk_scene *scene, int64_t axis);
/* The least of its dimensions, and so a bound for an index along any axis. */
int64_t rk_scene_least_dim(const rk_scene *scene);
/* Whether the next argument ignores the scene. */
bool rk_scene_strays(const rk_scene *scene);
bool rk_scene_omits(const rk_scene *scene);
/* `meaning`, or, half the time for an ambiguous one, the plain meaning. */
const rk_meaning *rk_scene_settle(const rk_scene *scene, const rk_meaning *meaning);

/* Integers for a role, with the shape that they would have as a tensor. */
typedef struct rk_integers {
    rk_shape shape;
    int count;
    int64_t values[RK_SCENE_LIST];
} rk_integers;

typedef enum rk_form_wanted { RK_WANT_ANY, RK_WANT_ONE, RK_WANT_LIST } rk_form_wanted;

/* With RK_WANT_ONE there is at least one value. */
rk_integers rk_scene_integers(rk_scene *scene, const rk_meaning *meaning, rk_form_wanted wanted);
double rk_scene_real(const rk_scene *scene, const rk_meaning *meaning);
/* Item `position` of an input. */
rk_array rk_scene_tensor(rk_scene *scene, const rk_meaning *meaning, rk_dtype dtype, size_t position);
/* These two read the inputs that the case already has. */
const char *rk_scene_string(const rk_scene *scene, const rk_attr_schema *attr);
void rk_scene_set_attr(rk_scene *scene, const rk_attr_schema *attr, const rk_meaning *meaning);

#endif
