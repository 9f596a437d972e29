/* Loads and runs each model that is named, through the C API. Its inputs have defaults, and one that crashes
 * is left out. Prints the models in a second of processor time, in the best of several rounds. */
#include <onnxruntime_c_api.h>

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { ROUNDS = 3, LONGEST_MODEL = 1 << 17, MOST_OUTPUTS = 512 };

typedef struct model {
    char *bytes;
    size_t size;
} model;

static const OrtApi *api;
static OrtEnv *environment;
static OrtSessionOptions *options;
static OrtAllocator *allocator;

static void check(OrtStatus *status) {
    if (status) {
        fprintf(stderr, "%s\n", api->GetErrorMessage(status));
        exit(1);
    }
}

static model read_model(const char *path) {
    FILE *file = fopen(path, "rb");
    model read = {malloc(LONGEST_MODEL), 0};
    if (!file || !read.bytes)
        exit(1);
    read.size = fread(read.bytes, 1, LONGEST_MODEL, file);
    fclose(file);
    return read;
}

/* A refusal counts, as it does in a campaign. */
static void load_and_run(const model *one) {
    OrtSession *session = NULL;
    api->ReleaseStatus(api->CreateSessionFromArray(environment, one->bytes, one->size, options, &session));
    if (!session)
        return;
    size_t count;
    char *names[MOST_OUTPUTS];
    OrtValue *outputs[MOST_OUTPUTS] = {0};
    check(api->SessionGetOutputCount(session, &count));
    for (size_t i = 0; i < count; i++)
        check(api->SessionGetOutputName(session, i, allocator, &names[i]));
    api->ReleaseStatus(api->Run(session, NULL, NULL, NULL, 0, (const char *const *)names, count, outputs));
    for (size_t i = 0; i < count; i++) {
        api->ReleaseValue(outputs[i]);
        allocator->Free(allocator, names[i]);
    }
    api->ReleaseSession(session);
}

static int survives(const model *one) {
    int status;
    pid_t child = fork();
    if (child == 0) {
        load_and_run(one);
        _exit(0);
    }
    return waitpid(child, &status, 0) == child && status == 0;
}

/* One model may corrupt the heap and a later one die of it. Then a new child goes on with the next. */
static double rate_of(const model *models, int count) {
    struct {
        int next, done;
        clock_t ticks;
    } *tally = mmap(NULL, sizeof *tally, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    for (; tally->next < count; wait(NULL)) {
        pid_t child = fork();
        if (child < 0)
            exit(1);
        while (child == 0 && tally->next < count) {
            clock_t start = clock();
            load_and_run(&models[tally->next++]);
            tally->ticks += clock() - start;
            tally->done++;
        }
        if (child == 0)
            _exit(0);
    }
    return tally->done * (double)CLOCKS_PER_SEC / (double)tally->ticks;
}

int main(int argc, char **argv) {
    setenv("ORT_DISABLE_TELEMETRY", "1", 1);
    api = OrtGetApiBase()->GetApi(ORT_API_VERSION);
    check(api->CreateEnv(ORT_LOGGING_LEVEL_FATAL, "bench", &environment));
    check(api->DisableTelemetryEvents(environment));
    check(api->GetAllocatorWithDefaultOptions(&allocator));
    check(api->CreateSessionOptions(&options));
    check(api->SetIntraOpNumThreads(options, 1));
    check(api->SetSessionLogSeverityLevel(options, ORT_LOGGING_LEVEL_FATAL));
    check(api->DisableCpuMemArena(options));
    check(api->DisableMemPattern(options));
    model models[argc];
    int count = argc - 1, first = 0;
    for (int i = 0; i < count; i++)
        models[i] = read_model(argv[i + 1]);
    /* The first session registers every kernel, which each child would otherwise do again. */
    while (first < count && !survives(&models[first]))
        first++;
    if (first == count)
        return 1;
    load_and_run(&models[first]);
    double best = 0;
    for (int round = 0; round < ROUNDS; round++) {
        double rate = rate_of(models, count);
        best = rate > best ? rate : best;
    }
    printf("%.0f\n", best);
    return 0;
}
