#include "host/target.h"

void rk_target_free(rk_target *target) {
    if (!target)
        return;
    g_free(target->label);
    g_free(target->name);
    g_free(target->plugin);
    g_free(target->python);
    g_strfreev(target->environment);
    g_strfreev(target->opinions);
    g_strfreev(target->loaded);
    g_free(target->preload);
    g_free(target->recorder);
    g_free(target->module);
    g_free(target->security_policy);
    g_free(target);
}
