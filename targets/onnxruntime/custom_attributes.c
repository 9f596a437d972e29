/* A custom operator declares no attributes: its kernel asks for them while it is made. */
#include "custom.h"

#include "session.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_ATTRIBUTES = 64, SECONDS = 20 };

/* Shared with the children. */
static struct questions {
    struct {
        char name[128];
        const char *type;
        bool is_list;
    } items[MOST_ATTRIBUTES];
    size_t count;
} * asked;
static OrtApi real;
static const char *withheld;

/* Notes a question, and says whether to make an answer up. The model itself has no attributes. */
static bool answers(const char *name, const char *type, bool is_list) {
    size_t place = 0;
    while (place < asked->count && strcmp(asked->items[place].name, name) != 0)
        place++;
    if (place == asked->count && place < MOST_ATTRIBUTES && strlen(name) < sizeof asked->items->name &&
        !strpbrk(name, "\t\n")) {
        memcpy(asked->items[place].name, name, strlen(name) + 1);
        asked->items[place].type = type;
        asked->items[asked->count++].is_list = is_list;
    }
    return !withheld || strcmp(withheld, name) != 0;
}

static OrtStatus *get_float(const OrtKernelInfo *info, const char *name, float *value) {
    return answers(name, "float", false) ? (*value = 1, NULL)
                                         : real.KernelInfoGetAttribute_float(info, name, value);
}

static OrtStatus *get_int(const OrtKernelInfo *info, const char *name, int64_t *value) {
    return answers(name, "int", false) ? (*value = 1, NULL)
                                       : real.KernelInfoGetAttribute_int64(info, name, value);
}

/* A caller asks for the count first, and then for the items. */
static OrtStatus *give_one(void *items, size_t *count, const void *item, size_t size) {
    if (items && *count)
        memcpy(items, item, size);
    *count = 1;
    return NULL;
}

static OrtStatus *get_string(const OrtKernelInfo *info, const char *name, char *text, size_t *count) {
    return answers(name, "string", false) ? give_one(text, count, "", 1)
                                          : real.KernelInfoGetAttribute_string(info, name, text, count);
}

static OrtStatus *get_floats(const OrtKernelInfo *info, const char *name, float *items, size_t *count) {
    return answers(name, "float", true) ? give_one(items, count, &(float){1}, sizeof *items)
                                        : real.KernelInfoGetAttributeArray_float(info, name, items, count);
}

static OrtStatus *get_ints(const OrtKernelInfo *info, const char *name, int64_t *items, size_t *count) {
    return answers(name, "int", true) ? give_one(items, count, &(int64_t){1}, sizeof *items)
                                      : real.KernelInfoGetAttributeArray_int64(info, name, items, count);
}

/* In a child, since a kernel may crash on the answers. */
static bool loads(const rk_request *call, const char *without) {
    pid_t child = fork();
    int status = 1;
    if (child != 0)
        return child > 0 && waitpid(child, &status, 0) == child && status == 0;
    alarm(SECONDS);
    OrtApi *api = rk_ort_writable_api();
    real = *api;
    withheld = without;
    api->KernelInfoGetAttribute_float = get_float;
    api->KernelInfoGetAttribute_int64 = get_int;
    api->KernelInfoGetAttribute_string = get_string;
    api->KernelInfoGetAttributeArray_float = get_floats;
    api->KernelInfoGetAttributeArray_int64 = get_ints;
    _exit(rk_ort_session_try(call, &(rk_message){0}) != RK_OK);
}

void rk_ort_write_attributes(FILE *out, const rk_request *call) {
    asked = mmap(NULL, sizeof *asked, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (asked == MAP_FAILED)
        return;
    /* Where the answers are refused, any of them may be better left out. */
    bool takes_answers = loads(call, NULL);
    for (size_t i = 0; i < asked->count; i++) {
        bool is_optional = loads(call, asked->items[i].name) || !takes_answers;
        fprintf(out, "attr\t%s\t%s %s\t%s\t0\n", asked->items[i].name, is_optional ? "optional" : "",
                asked->items[i].is_list ? "list" : "", asked->items[i].type);
    }
    munmap(asked, sizeof *asked);
}
