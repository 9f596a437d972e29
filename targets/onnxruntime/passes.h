/* The optimiser's passes and rewrite rules: which there are, and which change a model. */
#ifndef RK_ONNXRUNTIME_PASSES_H
#define RK_ONNXRUNTIME_PASSES_H

#include <rankle/optimizer.h>
#include <rankle/plugin.h>

/* Learns the passes from the log of loading `request`, which is any that the library accepts. */
void rk_ort_passes_discover(const rk_request *request);
/* From patterns.txt in the plug-in's folder. */
rk_status rk_ort_patterns_load(const char *folder, rk_message *message);
const rk_optimizer *rk_ort_optimizer(void);

/* Takes each message of the library's log. */
void rk_ort_passes_hear(const char *message);
/* Tells `reply` what changed the model that was loaded last, which is the request's. The log lumps rewrite
 * rules together, so RK_TRACE_RULES loads the model again for each rule that could apply. */
void rk_ort_passes_report(const rk_request *request, rk_reply *reply);

#endif
