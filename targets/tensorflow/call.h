/* A request, matched to an operator. Running and reproducing both start here, so they take the same calls. */
#ifndef RK_TARGETS_TENSORFLOW_CALL_H
#define RK_TARGETS_TENSORFLOW_CALL_H

#include "catalog.h"

/* The longest list, of results or in an attribute. */
enum { RK_TF_MAX_LIST = 256 };

typedef struct rk_tf_call {
    const rk_tf_operator *entry;
    const rk_attr *attrs[RK_TF_MAX_ARGUMENTS]; /* in the schema's order; NULL for a default */
} rk_tf_call;

/* RK_UNSUPPORTED for an operator that is left out, and for a call that Python could not make. The C API
 * checks less than Python does, and a failure that only it can reach would be no finding. */
rk_status rk_tf_match(const rk_request *request, rk_tf_call *call, rk_message *message);

/* Item `index` of an attribute that was matched to a float. */
double rk_tf_real(const rk_attr *attr, size_t index);

/* Does TensorFlow's lazy initialisation, and leaves no thread behind. */
rk_status rk_tf_warm_up(rk_message *message);
rk_status rk_tf_run(const rk_request *request, rk_reply *reply);
rk_status rk_tf_reproduce(const rk_request *request, const rk_expectation *expectation, rk_files *files,
                          rk_message *message);

#endif
