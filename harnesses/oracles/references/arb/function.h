/* Mathematical functions, evaluated in Arb's ball arithmetic, which proves a bound on its own error. They are
 * a module of their own, since Arb may bring a C++ runtime with it, and that of the library under test must
 * be loaded first. */
#ifndef RK_HARNESSES_ORACLES_REFERENCES_ARB_FUNCTION_H
#define RK_HARNESSES_ORACLES_REFERENCES_ARB_FUNCTION_H

#include <stdbool.h>

enum { RK_MOST_ARGUMENTS = 4 };

typedef struct rk_number {
    double real, imaginary;
} rk_number;

/* All parts are finite, and those that are not used are 0. */
typedef struct rk_point {
    rk_number arguments[RK_MOST_ARGUMENTS];
    bool is_complex;
} rk_point;

typedef enum rk_point_kind {
    RK_POINT_OPEN,    /* conventions differ, or it would take too long to certify a value */
    RK_POINT_REGULAR, /* the value is right to the last bit of a double, or infinite if none holds it */
    RK_POINT_POLE,    /* any result that is not finite is right; the value is one of them */
    RK_POINT_UNREAL,  /* the function has no real value here, so the result is NaN */
} rk_point_kind;

enum {
    RK_FUNCTION_COMPLEX = 1 << 0,     /* it also takes complex arguments */
    RK_FUNCTION_REAL_VALUED = 1 << 1, /* even for those */
    RK_FUNCTION_SPECIAL = 1 << 2, /* no standard says how accurate it is, or what it is outside its domain */
    RK_FUNCTION_ACTIVATION = 1 << 3, /* its later arguments are parameters, and it may drop a NaN */
    RK_FUNCTION_ALGEBRAIC = 1 << 4,  /* integers may stay integers */
    RK_FUNCTION_EXACT = 1 << 5,      /* it has steps, and needs no rounding */
    RK_FUNCTION_WAVES = 1 << 6,      /* it oscillates within [-1, 1] along the real axis */
    RK_FUNCTION_POLES = 1 << 7,      /* it has poles without end along the real axis */
    RK_FUNCTION_TURNS = 1 << 8,      /* it is periodic in some direction of the complex plane */
    RK_FUNCTION_CUBES = 1 << 9,      /* its definition cubes the argument, which may overflow */
};

typedef struct rk_function {
    const char *name;
    int arity;
    unsigned traits;
    /* The size of the terms that may cancel in a usual method, whose rounding is an absolute error. NULL: the
     * accuracy is relative. */
    double (*scale)(const rk_point *point);
} rk_function;

typedef struct rk_function_module {
    const rk_function *(*find)(const char *name); /* NULL if there is none */
    rk_point_kind (*evaluate)(const rk_function *function, const rk_point *point, rk_number *value);
} rk_function_module;

__attribute__((visibility("default"))) extern const rk_function_module rk_functions;

#endif
