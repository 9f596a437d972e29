/* A user's model, as it was saved: see rankle/model_file.h. */
#ifndef RK_ONNXRUNTIME_MODEL_FILE_H
#define RK_ONNXRUNTIME_MODEL_FILE_H

#include "model.h"

#include <rankle/model_file.h>

/* Sets only `request`, `size` and `bytes`, which is NULL for the file that RK_MODEL_VARIABLE names. After
 * RK_OK, and only then, free the model. */
rk_status rk_ort_model_of_file(rk_ort_model *model, const rk_request *request, rk_message *message);

#endif
