#include "probes/guard/preload.h"

#include "probes/checker.h"
#include "probes/report.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

static bool preloaded;
static const struct link_map *interpreter;
static uintptr_t loader_base;

static const struct link_map *module_at(void *address) {
    struct dl_find_object found;
    return _dl_find_object(address, &found) == 0 ? found.dlfo_link_map : NULL;
}

rk_caller rk_preload_caller(void *address) {
    const struct link_map *module = interpreter ? module_at(address) : NULL;
    if (!module)
        return RK_CALLER_LIBRARY;
    if (module == interpreter)
        return RK_CALLER_INTERPRETER;
    if (module->l_addr == loader_base)
        return RK_CALLER_LOADER;
    return strstr(module->l_name, "/_multiarray_umath.") ? RK_CALLER_NUMPY : RK_CALLER_LIBRARY;
}

static size_t setting(const char *name, size_t most) {
    const char *text = getenv(name);
    if (!text)
        return 0;
    errno = 0;
    size_t value = strtoul(text, NULL, 10);
    if (errno || text[strspn(text, "0123456789")] || value > most) {
        rk_report_line(RK_REPORT_PREFIX "%s must be a whole number from 0 to %zu", name, most);
        _exit(2);
    }
    return value;
}

void rk_checker_arm(void) {
    rk_checker_install();
    rk_checker_begin(&(rk_checker_settings){.cap = setting("RANKLE_CAP", SIZE_MAX),
                                            .poison = (uint8_t)setting("RANKLE_POISON", UINT8_MAX),
                                            .trace = setting("RANKLE_TRACE", 1),
                                            .thorough = true});
}

__attribute__((constructor)) static void start(void) {
    const char *libraries = getenv("LD_PRELOAD");
    preloaded = libraries && strstr(libraries, basename(module_at(&preloaded)->l_name));
    if (!preloaded)
        return;
    loader_base = getauxval(AT_BASE);
    interpreter = module_at(dlsym(RTLD_DEFAULT, "Py_Initialize"));
    rk_checker_arm();
}

__attribute__((destructor)) static void finish(void) {
    if (preloaded)
        rk_checker_end();
}
