/* usage: faults NAME NUMBER [thorough|trace]
 * Runs one injected fault as a case, in the sandbox and under the watchdog. */
#include "probes/checker.h"
#include "probes/sandbox.h"
#include "probes/watchdog.h"

#include <assert.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The compiler must not see through the faults. */
#define FAULT __attribute__((noinline, optnone)) static void
#define MIB ((size_t)1 << 20)

static char *volatile kept;
static volatile long sink;

// NOLINTBEGIN(clang-analyzer-*, bugprone-infinite-loop)
FAULT write_at(long index) {
    char *block = memalign(64, 18);
    memset(block, 1, 18);
    block[index] = 0;
    free(block);
}

FAULT read_at(long index) {
    kept = memalign(1, 18);
    sink = (unsigned char)kept[index];
}

FAULT write_kept(long size) {
    kept = memalign(64, (size_t)size);
    memset(kept, 0, (size_t)size + 1);
}

FAULT write_plain(long index) {
    kept = malloc(18);
    kept[index] = 0;
}

FAULT copy_slack(long count) {
    char *from = memalign(64, 18), *to = memalign(64, 18);
    memcpy(to, from, (size_t)count);
    free(from);
    free(to);
}

static void *write_from_thread(void *index) {
    write_at(*(long *)index);
    return NULL;
}

FAULT write_in_thread(long index) {
    pthread_t thread;
    pthread_create(&thread, NULL, write_from_thread, &index);
    pthread_join(thread, NULL);
}

FAULT use_freed(long index) {
    kept = memalign(16, 18);
    free(kept);
    free(memalign(16, 18));
    sink = (unsigned char)kept[index];
}

FAULT free_twice(long size) {
    kept = memalign(64, (size_t)size);
    free(kept);
    free(kept);
}

FAULT divide(long divisor) {
    sink = 7 / divisor;
}

FAULT add(long term) {
    sink = INT32_MAX + (int)term;
}

FAULT jump(long address) {
    ((void (*)(void))address)();
}

FAULT smash(long count) {
    memset(__builtin_frame_address(0), 0x41, (size_t)count);
}

FAULT recurse(long depth) {
    if (depth)
        recurse(depth + 1);
}

FAULT corrupt_heap(long count) {
    kept = malloc(2000);
    memset(kept, 0xff, (size_t)count);
    free(kept);
}

FAULT check(long value) {
    assert(value != 1);
    assert(value != 2);
}

FAULT spin(long forever) {
    while (forever)
        sink++;
}

FAULT block(long forever) {
    while (forever)
        pause();
}

FAULT leak(long count) {
    for (long i = 0; i < count; i++)
        kept = malloc(24);
}

FAULT allocate(long mebibytes) {
    kept = malloc((size_t)mebibytes * MIB);
    *kept = 0;
}

FAULT load(long model_bytes) {
    rk_checker_loading((size_t)model_bytes);
    kept = malloc(200 * MIB);
    rk_checker_loading(0);
}

FAULT expect_fill(long size) {
    unsigned char *fresh = malloc((size_t)size), *zeroed = calloc(1, (size_t)size);
    assert(fresh[0] == 0x50 || size > 65536);
    assert(zeroed[0] == 0 && zeroed[size - 1] == 0);
    free(fresh);
    free(zeroed);
}
// NOLINTEND(clang-analyzer-*, bugprone-infinite-loop)

#define ROW(name)                                                                                            \
    { #name, name }
static const struct {
    const char *name;
    void (*run)(long);
} faults[] = {ROW(write_at),    ROW(read_at),      ROW(write_kept),
              ROW(write_plain), ROW(copy_slack),   ROW(write_in_thread),
              ROW(use_freed),   ROW(free_twice),   ROW(divide),
              ROW(add),         ROW(jump),         ROW(smash),
              ROW(recurse),     ROW(corrupt_heap), ROW(check),
              ROW(spin),        ROW(block),        ROW(leak),
              ROW(allocate),    ROW(load),         ROW(expect_fill)};

int main(int argc, char **argv) {
    if (argc < 3 || rk_sandbox_enter((const char *[]){NULL}, NULL) != RK_OK)
        return 2;
    const char *mode = argc > 3 ? argv[3] : "";
    bool hangs = strcmp(argv[1], "spin") == 0 || strcmp(argv[1], "block") == 0;
    rk_checker_install();
    rk_watchdog_start(hangs ? 10 : 60000);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        if (strcmp(argv[1], faults[i].name) != 0)
            continue;
        rk_checker_begin(&(rk_checker_settings){
            .cap = 64 * MIB, .poison = 1, .thorough = *mode, .trace = strcmp(mode, "trace") == 0});
        rk_watchdog_enter();
        faults[i].run(strtol(argv[2], NULL, 0));
        rk_watchdog_leave();
        rk_checker_end();
        return 0;
    }
    return 2;
}
