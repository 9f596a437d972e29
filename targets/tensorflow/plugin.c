#include "call.h"
#include "conventions.h"

#include <tensorflow/c/c_api.h>

static rk_status load(const char *folder, rk_message *message) {
    (void)folder;
    RK_TRY(rk_tf_catalog_load(message));
    return rk_tf_warm_up(message);
}

const rk_plugin *rk_plugin_entry(void) {
    static const char *const libraries[] = {"libtensorflow", NULL};
    static const rk_plugin plugin = {.abi = RK_PLUGIN_ABI,
                                     .name = "tensorflow",
                                     .abilities = RK_TAKES_THREADS | RK_TAKES_PARTS | RK_TAKES_FILES,
                                     .alignment = 64,
                                     .libraries = libraries,
                                     .load = load,
                                     .version = TF_Version,
                                     .schemas = rk_tf_catalog_schemas,
                                     .run = rk_tf_run,
                                     .reproduce = rk_tf_reproduce,
                                     .conventions = &rk_tf_conventions,
                                     .functions = rk_tf_functions};
    return &plugin;
}
