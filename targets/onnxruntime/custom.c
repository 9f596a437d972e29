#include "custom.h"

#include <rankle/loaded.h>

#include <dlfcn.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_DOMAINS = 256, MOST_KERNELS = 4096 };

static struct {
    OrtApi real;
    struct {
        OrtCustomOpDomain *handle;
        const char *name;
        bool is_added;
    } domains[MOST_DOMAINS];
    rk_ort_custom kernels[MOST_KERNELS];
    size_t domain_count, kernel_count;
    /* For a registration that cannot go on. */
    jmp_buf way_out;
    rk_message complaint;
} heard;

static const OrtApi *get_api(uint32_t version) {
    const OrtApi *api = OrtGetApiBase()->GetApi(version);
    if (api)
        return api;
    rk_message_set(&heard.complaint,
                   "was built for another version of the library: it needs 1.%u or later, and this is %s",
                   version, OrtGetApiBase()->GetVersionString());
    longjmp(heard.way_out, 1);
}

static void check_room(size_t count, size_t most, const char *things) {
    if (count < most)
        return;
    rk_message_set(&heard.complaint, "brings the %s to more than %zu, which is the limit", things, most);
    longjmp(heard.way_out, 1);
}

static size_t place_of(const OrtCustomOpDomain *handle) {
    size_t place = heard.domain_count;
    while (place > 0 && heard.domains[place - 1].handle != handle)
        place--;
    if (place > 0)
        return place - 1;
    rk_message_set(&heard.complaint, "makes its domain before RegisterCustomOps is called");
    longjmp(heard.way_out, 1);
}

static OrtStatus *create_domain(const char *name, OrtCustomOpDomain **handle) {
    check_room(heard.domain_count, MOST_DOMAINS, "domains");
    OrtStatus *status = heard.real.CreateCustomOpDomain(name, handle);
    if (!status) {
        heard.domains[heard.domain_count].handle = *handle;
        heard.domains[heard.domain_count++].name = strdup(name);
    }
    return status;
}

static OrtStatus *add_kernel(OrtCustomOpDomain *handle, const OrtCustomOp *kernel) {
    check_room(heard.kernel_count, MOST_KERNELS, "kernels");
    heard.kernels[heard.kernel_count++] = (rk_ort_custom){heard.domains[place_of(handle)].name, kernel};
    return heard.real.CustomOpDomain_Add(handle, kernel);
}

static OrtStatus *add_domain(OrtSessionOptions *options, OrtCustomOpDomain *handle) {
    heard.domains[place_of(handle)].is_added = true;
    return heard.real.AddCustomOpDomain(options, handle);
}

OrtApi *rk_ort_writable_api(void) {
    size_t before = (uintptr_t)rk_ort % (size_t)getpagesize();
    return mprotect((char *)rk_ort - before, before + sizeof *rk_ort, PROT_READ | PROT_WRITE) == 0
               ? (OrtApi *)rk_ort
               : NULL;
}

static rk_status register_file(const char *path, OrtSessionOptions *options, rk_message *message) {
    static OrtApiBase base;
    base = (OrtApiBase){get_api, OrtGetApiBase()->GetVersionString};
    if (setjmp(heard.way_out))
        return RK_FAIL(message, RK_INVALID, "%s %s", basename(path), heard.complaint.text);
    void *file;
    size_t before = heard.kernel_count;
    RK_TRY(rk_loaded_open(path, &file, message));
    OrtStatus *(*entry)(OrtSessionOptions *, const OrtApiBase *) = dlsym(file, "RegisterCustomOps");
    if (entry && rk_ort_status(entry(options, &base), &heard.complaint) != RK_OK)
        return rk_loaded_fail(path, heard.complaint.text, message);
    return heard.kernel_count > before ? RK_OK : rk_loaded_nothing(path, "RegisterCustomOps", message);
}

rk_status rk_ort_custom_load(const rk_ort_custom **kernels, size_t *count, rk_message *message) {
    *kernels = heard.kernels;
    *count = 0;
    if (!*rk_loaded_files())
        return RK_OK;
    OrtApi *api = rk_ort_writable_api();
    if (!api)
        return RK_FAIL(message, RK_UNSUPPORTED,
                       "this system does not let Rankle listen to a file's registrations");
    OrtSessionOptions *options;
    RK_TRY(rk_ort_status(rk_ort->CreateSessionOptions(&options), message));
    heard.real = *api;
    api->CreateCustomOpDomain = create_domain;
    api->CustomOpDomain_Add = add_kernel;
    api->AddCustomOpDomain = add_domain;
    rk_status status = RK_OK;
    for (const char *const *path = rk_loaded_files(); *path && status == RK_OK; path++)
        status = register_file(*path, options, message);
    *api = heard.real;
    rk_ort->ReleaseSessionOptions(options);
    *count = heard.kernel_count;
    return status;
}

rk_status rk_ort_custom_enable(OrtSessionOptions *options, rk_message *message) {
    for (size_t i = 0; i < heard.domain_count; i++)
        if (heard.domains[i].is_added)
            RK_TRY(rk_ort_status(rk_ort->AddCustomOpDomain(options, heard.domains[i].handle), message));
    return RK_OK;
}
