/* The parts of a script that takes a derivative, beside the call that reproduce.c writes. */
#ifndef RK_TENSORFLOW_REPRODUCE_GRADIENT_H
#define RK_TENSORFLOW_REPRODUCE_GRADIENT_H

#include <rankle/source.h>

/* Where the value of that input goes: among the arguments, or if it is differentiated into a variable. */
FILE *rk_tf_stream_for_input(rk_form *form, const rk_request *request, size_t input, const char *name);
/* `form` has the call. The plain script is TensorFlow's own check, and is left out where that cannot serve.
 */
rk_status rk_tf_add_gradient_script(rk_form *form, const rk_request *request, bool is_plain,
                                    const rk_expectation *expectation, rk_files *files, rk_message *message);

#endif
