/* What a library does its own way: rk_plugin's `conventions`. Every member may be left zero, which is the
 * neutral convention that its comment states, and is what a plug-in with no conventions gets. Lists of
 * operators are those of rankle/names.h, and an in-place form such as "sort_" goes with "sort". */
#ifndef RANKLE_CONVENTIONS_H
#define RANKLE_CONVENTIONS_H

#include <rankle/call.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum rk_window_pads {
    RK_PADS_SYMMETRIC,        /* one number for each spatial axis */
    RK_PADS_BEGINS_THEN_ENDS, /* two */
    RK_PADS_BY_NAME,          /* "SAME" or "VALID" */
} rk_window_pads;

typedef enum rk_recurrent_weights {
    RK_WEIGHTS_APART,        /* [gates * hidden, hidden], for the input and for the state */
    RK_WEIGHTS_BY_DIRECTION, /* the same behind an axis of directions; inputs are always sequences */
    RK_WEIGHTS_JOINED,       /* [input + hidden, gates * hidden]; states have no axis of layers */
} rk_recurrent_weights;

/* How to draw arguments that fit each other, for operators that are known by their schema alone. Schemas with
 * an opset get ONNX's style instead. */
typedef struct rk_argument_style {
    /* Filters are [spatial..., in, out], and lists of strides have items for the batch and the channels.
     * Neutral: images are [batch, channels, spatial...], and filters [out, in, spatial...]. */
    bool channels_last;
    rk_window_pads window_pads;
    bool pads_from_last_axis; /* an image's pads start at its last axis. Neutral: at the first */
    bool pads_in_pairs;       /* a tensor of pads is [axes, 2]. Neutral: flat */
    bool scales_all_axes;     /* Neutral: a list of scales has the spatial axes only */
    bool counts_in_vectors;   /* a count, such as k, is often of shape [1]. Neutral: seldom */
    rk_recurrent_weights recurrent_weights;
} rk_argument_style;

/* Kinds of operator whose results any library leaves partly open. docs/oracles.md says when. */
typedef enum rk_operator_class {
    RK_CLASS_RANDOM,         /* besides those whose schema has RK_RANDOM */
    RK_CLASS_FRESH_MEMORY,   /* returns memory that it has not written */
    RK_CLASS_SCRATCH,        /* some results are scratch space */
    RK_CLASS_RANKING,        /* orders elements, or picks one by its rank */
    RK_CLASS_LINEAR_ALGEBRA, /* sums products: convolutions, attention and Fourier transforms too */
    RK_CLASS_SCALING,        /* multiplies or divides by its data otherwise, as a norm or a quantiser does */
    RK_CLASS_FACTORISATION,  /* has results that are unique only up to signs, order or a basis */
    RK_CLASS_CHOLESKY,       /* answers a matrix that is not positive definite with NaN */
    RK_CLASS_SCATTERING,     /* writes to places that its indices give */
    RK_CLASS_ACCUMULATING,   /* sums or multiplies many elements */
    RK_CLASS_TIED_TO_DTYPE,  /* means something else in another dtype, as when it reads the bits */
    /* Means something else for a sparse or quantised tensor, as when it reads how that is stored. */
    RK_CLASS_TIED_TO_STORAGE,
    RK_CLASS_END,
} rk_operator_class;

/* What an exclusion stops. None stops the comparison with a Case's own `expected`. */
typedef enum rk_exclusion_scope {
    RK_STOPS_ALL,       /* every comparison */
    RK_STOPS_VALUES,    /* the same, but uninitialised results are still looked for */
    RK_STOPS_RERUNS,    /* as RK_STOPS_VALUES, but only where no description knows the result */
    RK_STOPS_UNFOUNDED, /* every comparison but those with a description */
} rk_exclusion_scope;

/* Results that the library leaves undefined. */
typedef struct rk_library_exclusion {
    const char *name; /* in stats.json: up to 31 lower-case letters, digits and hyphens */
    const char *reason;
    rk_exclusion_scope scope;
    const char *operators;
    /* NULL: always. `call` has the attributes and the inputs that the library got, and no outputs. A tensor
     * of strings is a vector of their bytes. */
    bool (*applies)(rk_call *call);
    /* It excuses rounding alone: where the inputs have one sign, a result that is off by half still counts,
     * and so does an integer that is off by more than 1. */
    bool only_rounding;
    /* For operators named X_backward: it does not hold for arguments that a call of X gives. */
    bool unless_after_forward;
    /* The call breaks a rule of the library's, so any finding on it is one on invalid input. */
    bool is_invalid;
} rk_library_exclusion;

/* Both are pieces of a library's message, and hold nothing that varies with the input. */
typedef struct rk_admission {
    char place[128];  /* such as the name of a source file */
    char detail[128]; /* such as the condition that failed */
} rk_admission;

typedef struct rk_conventions {
    rk_argument_style style;
    /* The operators of each class. Neutral, for NULL: ONNX's, and those with the usual names, such as "sort".
     */
    const char *classes[RK_CLASS_END];
    const rk_library_exclusion *exclusions; /* ends in {0} */
    /* Whether this call of a random operator draws nothing, as with a dropout of 0. Neutral: never. */
    bool (*draws_nothing)(const char *op, rk_call *call);
    /* Whether the message of a refusal says that the library itself has a bug, which makes the call an
     * `internal-error`. Neutral: never. */
    bool (*admits_bug)(const char *message, rk_admission *admission);
    /* For a plug-in that lists no schemas: the operators, with their dialects, that it may have. Neutral:
     * any.
     */
    const char *unlisted;
    /* Its documents let a result be wrong where an intermediate value overflows. Neutral: only in a sum or a
     * product of many elements. */
    bool may_overflow;
} rk_conventions;

#ifdef __cplusplus
}
#endif
#endif
