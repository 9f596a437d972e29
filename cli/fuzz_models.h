/* rankle fuzz MODEL.onnx... */
#ifndef RK_CLI_FUZZ_MODELS_H
#define RK_CLI_FUZZ_MODELS_H

#include "campaign/state.h"

/* Whether any of those operands of `rankle fuzz` is a model. */
bool rk_names_a_model(char *const *operands);
/* Gives the exit status. `fail_on` is NULL, or as the option was given. */
int rk_command_fuzz_models(const rk_campaign_options *options, const char *fail_on, bool json);

#endif
