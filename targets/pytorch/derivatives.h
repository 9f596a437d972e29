/* The plug-in's `run` and `reproduce`, for a request with a derivative. */
#ifndef RK_PYTORCH_DERIVATIVES_H
#define RK_PYTORCH_DERIVATIVES_H

#include "autograd.h"
#include "call.h"

rk_status rk_torch_derive(const rk_torch_binding *binding, const rk_request *request, rk_reply *reply);
rk_status rk_torch_reproduce_gradient(const rk_torch_binding *binding, const rk_request *request,
                                      const rk_expectation *expectation, rk_files *files,
                                      rk_message *message);

#endif
