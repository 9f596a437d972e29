/* A bare loop: the best rate of several rounds, printed as calls a second. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static const int ROUNDS = 6;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* `call` takes the minimum of two float32 tensors of shape [2, extent]. */
static int run_loop(const char *seconds, void (*call)(long extent)) {
    double best = 0, length = strtod(seconds, NULL) / ROUNDS;
    for (int round = 0; round < ROUNDS; round++) {
        double start = now(), calls = 0;
        for (; now() - start < length; calls += 100)
            for (long i = 0; i < 100; i++)
                call(1 + i % 4);
        double rate = calls / (now() - start);
        best = rate > best ? rate : best;
    }
    printf("%.0f\n", best);
    return 0;
}
