/* A call of a library's operator, read as a mathematical function of each element. */
#ifndef RK_HARNESSES_ORACLES_REFERENCES_WORKER_FUNCTION_CALL_H
#define RK_HARNESSES_ORACLES_REFERENCES_WORKER_FUNCTION_CALL_H

#include "harnesses/oracles/references/arb/function.h"
#include "harnesses/oracles/trial.h"

#include <rankle/functions.h>

typedef struct rk_function_call {
    const rk_function_module *module;
    const rk_function *function;
    const rk_function_operator *row;
    rk_array arguments[RK_MOST_ARGUMENTS]; /* each broadcasts to the result */
    const rk_array *result;
    rk_dtype precision; /* of each part of the result */
    bool is_complex;
} rk_function_call;

/* Loads the module of functions from `path`, if the plug-in has operators for it. Call it once the library
 * under test is loaded. */
rk_status rk_load_functions(const rk_plugin *plugin, const char *path, rk_message *message);
/* Whether some calls of the operator are such a function. */
bool rk_is_function(const rk_plugin *plugin, const char *op);
/* False if the call is no such function, or the library's rules of promotion decide its precision. */
bool rk_read_function_call(const rk_trial *trial, rk_function_call *call);

/* The arguments of one element. False if the library may first round or flush them. Parts may be NaN or
 * infinite. */
bool rk_point_at(const rk_function_call *call, int64_t position, rk_point *point);
rk_number rk_number_at(const rk_array *array, int64_t position);

#endif
