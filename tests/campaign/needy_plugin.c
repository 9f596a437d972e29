/* A correct plug-in that needs what the sandbox must provide: each call runs an OpenMP loop, and uses
 * temporary files, named shared memory and a named semaphore. It aborts if one is missing. With NEEDY_FAULT
 * set it has an injected fault as well: an overrun, once all that has worked. */
#include <rankle/adapter.h>

#include <fcntl.h>
#include <limits.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static void need(bool given, const char *what) {
    if (given)
        return;
    perror(what);
    abort();
}

static void use_temporary_files(void) {
    FILE *nameless = tmpfile();
    need(nameless && fputc('x', nameless) == 'x' && fclose(nameless) == 0, "tmpfile");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/needy-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : P_tmpdir);
    int file = mkstemp(path);
    need(file >= 0 && close(file) == 0 && unlink(path) == 0, "mkstemp");
}

static void use_named_objects(void) {
    char name[64];
    snprintf(name, sizeof name, "/rankle-needy-%d", getpid());
    int memory = shm_open(name, O_RDWR | O_CREAT | O_EXCL, 0600);
    need(memory >= 0 && ftruncate(memory, 1) == 0 && close(memory) == 0 && shm_unlink(name) == 0, "shm_open");
    sem_t *made = sem_open(name, O_CREAT | O_EXCL, 0600, 1), *again = sem_open(name, 0);
    need(made && again && sem_trywait(made) == 0 && sem_trywait(again) != 0, "sem_open");
    need(sem_close(made) == 0 && sem_close(again) == 0 && sem_unlink(name) == 0, "sem_unlink");
}

static rk_status relu(rk_call *call) {
    const float *x = call->inputs->data;
    float *y = call->outputs->data;
    int64_t count = rk_shape_count(&call->inputs->shape);
#pragma omp parallel for num_threads(2)
    for (int64_t i = 0; i < count; i++)
        y[i] = x[i] < 0 ? 0 : x[i];
    use_temporary_files();
    use_named_objects();
    if (getenv("NEEDY_FAULT") && count == 3)
        y[count] = 0;
    return RK_OK;
}

const rk_plugin *rk_plugin_entry(void) {
    static const rk_binding bindings[] = {{"relu", relu, .dtypes = RK_ONLY(RK_FLOAT32)}, {0}};
    return rk_adapt((rk_plugin){.name = "needy"}, bindings);
}
