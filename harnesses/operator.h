/* A described operator: one file in harnesses/ops/, named after it, that defines `rk_op_NAME`. Its kernel,
 * of the same name, is the reference for its results. */
#ifndef RK_HARNESSES_OPERATOR_H
#define RK_HARNESSES_OPERATOR_H

#include "harnesses/generate/draft.h"

/* The same call in another dialect. */
typedef struct rk_translation {
    const char *op; /* with its dialect: "lib::Minimum" */
    int64_t opset;
    /* `native` starts as a copy of `home` with the new operator and no attributes; this edits it. False where
     * the two would not mean the same. `home` has passed the gate, but may break any rule of the operator,
     * and lack any input: translate such a case too where that is easy, since libraries crash on them. NULL
     * takes the inputs as they are. */
    bool (*rewrite)(rk_arena *arena, const rk_case *home, rk_case *native);
    /* Optional. Puts the outputs of a valid `home` into the order, layout and dtypes that `op` returns, by
     * replacing items. It is also applied to the float64 error bounds, with `bounds` set: cast nothing then.
     * Results beyond the last item, or at an item of RK_NO_DTYPE, are not compared. */
    void (*arrange)(rk_arena *arena, const rk_case *home, rk_arrays *outputs, bool bounds);
} rk_translation;

/* Asks how far a correct implementation's float results may be from the reference's. */
typedef struct rk_tolerance {
    rk_arena *arena;
    const rk_case *item;        /* valid, in the home dialect */
    const rk_arrays *reference; /* the kernel's outputs */
    /* For each output a float64 array of its shape, which starts as 0 (exact), and takes the absolute error
     * allowed at each element. INFINITY, for an integer too, means that the element is not compared: an
     * intermediate value may overflow, say, or it sits on a rounding tie. The oracle adds the dtype's least
     * normal number to every float's bound, since libraries may flush denormals. */
    rk_arrays bounds;
} rk_tolerance;

enum {
    RK_ELEMENTWISE =
        1 << 0,          /* all inputs broadcast together, and each result depends on one element of each */
    RK_BATCHED = 1 << 1, /* axis 0 of input 0 is axis 0 of every output, and its items are independent */
    RK_WIDENS = 1 << 2,  /* with all float inputs as float64, the call is valid and means the same */
};

typedef struct rk_operator {
    const char *name; /* "min" */
    const char *op;   /* "onnx::Min" */
    /* Cases are drawn at these opsets: the oldest with today's meaning, then up to three that changed the
     * operator. `generate` finds one chosen in the case, and may raise it for an attribute that is newer. */
    int64_t opsets[4];
    unsigned traits;
    /* Draws a valid case, and can reach every attribute and dtype. The decoder then varies the layout, and
     * sometimes breaks one rule. */
    void (*generate)(rk_draft *draft);
    /* Optional. An attribute whose strings are composed, not chosen: seeds and dictionaries pass them over.
     */
    const char *free_text;
    /* Optional. Why the spec leaves the result of this valid case open, or NULL. */
    const char *(*undefined)(const rk_case *item, const rk_arrays *reference);
    /* Optional; without it results are exact. */
    void (*tolerance)(rk_tolerance *query);
    /* Tried in order, up to the first with no `op`. May be NULL. */
    const rk_translation *translations;
} rk_operator;

/* Sorted by name. */
const rk_operator *const *rk_operator_list(size_t *count);
/* By short name or by home operator; NULL if it is not described. */
const rk_operator *rk_operator_find(const char *name);
/* The attribute that the description of the case names as `free_text`, or NULL. */
const rk_attr *rk_free_text_of(const rk_case *item);

#endif
