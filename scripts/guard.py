"""Runs a Python script with each new heap block right before an inaccessible page, so that an overrun is a SIGSEGV.

It needs Linux, glibc and a C compiler, and nothing else: python guard.py repro.py
"""

import argparse
import ctypes
import os
import re
import resource
import runpy
import shutil
import subprocess
import sys
import tempfile
from typing import Any, List

ALLOCATOR = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

void *__libc_memalign(size_t, size_t), *__libc_malloc(size_t), *__libc_calloc(size_t, size_t);
void *__libc_realloc(void *, size_t), __libc_free(void *);

enum { PAGE = 4096, MARGIN = 64, BIG = 32 << 10, FILLED = 1 << 20, BATCH = 8000 };
static struct block { char *start; size_t size; char canary, live; } *blocks;  /* by page */
static char *base, *next, *end, *numpy, *numpy_end, *first_batch_end, *opened_end, *batch_start;
static size_t fill, cap, tight, held, tensors;
static long live;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

#define UP(n, step) (((size_t)(n) + (step) - 1) / (step) * (step))
#define BLOCK(p) (&blocks[((char *)(p) - base) / PAGE])
#define OURS(p) ((char *)(p) >= base && (char *)(p) < end)

static void die(const char *what) {
    void *frames[12];
    next = end;  /* from here on, nothing takes the lock */
    if (what) dprintf(2, "guard.py: invalid access: %s\n", what);
    backtrace_symbols_fd(frames, backtrace(frames, 12), 2);
    signal(SIGSEGV, SIG_DFL);
    raise(SIGSEGV);
}
static void on_fault(int number, siginfo_t *info, void *context) {
    die(OURS(info->si_addr) ? "outside a heap block, or in a freed one" : NULL);
}
static void check(struct block *block) {
    for (char *at = block->start - MARGIN; at < (char *)UP(block->start + block->size, PAGE); at++) {
        at += at == block->start ? block->size : 0;
        if ((at < block->start || (size_t)at % PAGE) && *at != block->canary) die("a write next to a heap block");
    }
}

/* Linux allows a process 65,530 mappings, so only the first batch of blocks and the last two keep their guards. */
static void end_batch(void) {
    if (batch_start > first_batch_end) mprotect(first_batch_end, (opened_end = batch_start) - first_batch_end, 3);
    first_batch_end = first_batch_end ? first_batch_end : next;
    batch_start = next;
    live = 0;
}
static void *allocate(size_t size, size_t alignment, void *caller) {
    int from_numpy = (char *)caller >= numpy && (char *)caller < numpy_end, is_tensor = from_numpy || !caller;
    if (size >= BIG && cap && (size > cap || held + size > cap)) {
        dprintf(2, "guard.py: refused an allocation of %zu bytes\n", size);
        return errno = ENOMEM, NULL;
    }
    if (alignment > PAGE || size > (size_t)(end - next) / 2 || end - next < FILLED)
        return __libc_memalign(alignment, size);
    while ((from_numpy || (tight && is_tensor)) && size % alignment) alignment /= 2;
    size_t span = UP(UP(size, alignment) + MARGIN, PAGE), filled = size < FILLED ? size : FILLED;
    pthread_mutex_lock(&lock);
    if (++live == BATCH) end_batch();
    char *pages = next, *start = pages + span - UP(size, alignment);
    char canary = fill + 1 + (is_tensor ? tensors++ % 15 : 0);  /* so that a copy from slack to slack shows */
    next += span + PAGE;
    held += size >= BIG ? size : 0;
    pthread_mutex_unlock(&lock);
    if (mprotect(pages, span, PROT_READ | PROT_WRITE)) return __libc_memalign(alignment, size);
    memset(pages, canary, start - pages);
    memset(start, fill, filled);
    memset(start + size - filled, fill, filled);
    memset(start + size, canary, pages + span - start - size);
    *BLOCK(start) = (struct block){start, size, canary, 1};
    return start;
}
void free(void *p) {
    if (!OURS(p)) return __libc_free(p);
    struct block *block = BLOCK(p);
    if (!block->live || block->start != p) die("a second or invalid free");
    check(block);
    char *pages = (char *)((size_t)(block->start - MARGIN) / PAGE * PAGE);
    size_t span = UP(block->start + block->size - pages, PAGE);
    pthread_mutex_lock(&lock);
    block->live = 0;
    live -= pages >= batch_start;
    held -= block->size >= BIG ? block->size : 0;
    if (pages < first_batch_end || pages >= opened_end) mprotect(pages, span, PROT_NONE);
    pthread_mutex_unlock(&lock);
    madvise(pages, span, MADV_DONTNEED);
}
void *malloc(size_t size) { return base ? allocate(size, 16, __builtin_return_address(0)) : __libc_malloc(size); }
void *calloc(size_t count, size_t size) {
    if (!base || __builtin_mul_overflow(count, size, &(size_t){0})) return __libc_calloc(count, size);
    void *p = allocate(count * size, 16, __builtin_return_address(0));
    return p ? memset(p, 0, count * size) : p;
}
size_t malloc_usable_size(void *p) {
    return OURS(p) ? BLOCK(p)->size : ((size_t(*)(void *))dlsym(RTLD_NEXT, "malloc_usable_size"))(p);
}
void *realloc(void *p, size_t size) {
    if (!OURS(p)) return __libc_realloc(p, size);
    void *moved = allocate(size, 16, __builtin_return_address(0));
    if (moved) memcpy(moved, p, size < BLOCK(p)->size ? size : BLOCK(p)->size), free(p);
    return moved;
}
void *memalign(size_t to, size_t size) { return base && to ? allocate(size, to, NULL) : __libc_memalign(to, size); }
void *aligned_alloc(size_t to, size_t size) { return memalign(to, size); }
int posix_memalign(void **p, size_t to, size_t size) { return (*p = memalign(to, size)) ? 0 : ENOMEM; }

static void hold(void) { pthread_mutex_lock(&lock); }
static void release(void) { pthread_mutex_unlock(&lock); }
int guard_start(size_t *settings) {
    size_t room = settings[0];
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    fill = settings[1], cap = settings[2], tight = settings[3];
    numpy = (char *)settings[4], numpy_end = (char *)settings[5];
    backtrace(&(void *){0}, 1);  /* its first call allocates */
    pthread_atfork(hold, release, release);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_NODEFER}, NULL);
    blocks = mmap(NULL, room / PAGE * sizeof *blocks, PROT_READ | PROT_WRITE, flags, -1, 0);
    char *region = mmap(NULL, room, PROT_NONE, flags, -1, 0);
    if (blocks == MAP_FAILED || region == MAP_FAILED) return 0;
    next = region + PAGE, end = region + room, base = region;
    return 1;
}
void guard_finish(void) {
    hold();
    for (struct block *block = blocks; block < BLOCK(next); block++)
        if (block->live) check(block);
    release();
}
"""
MOST_ROOM = 32 << 30

process = ctypes.CDLL(None)
spare: List[Any] = []


def preload(command: List[str]) -> None:
    """Builds the allocator, and starts Python again with it. Until `start`, it leaves every request to glibc."""
    if hasattr(process, "guard_start"):
        os.environ["LD_PRELOAD"] = os.environ["LD_PRELOAD"].partition(":")[2]
        return
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([shutil.which("cc") or "clang", "-O1", "-fno-builtin", "-shared", "-fPIC", "-o", "guard.so",
                        "-x", "c", "-", "-ldl", "-pthread"], input=ALLOCATOR.encode(), cwd=folder, check=True)
        library = os.open(os.path.join(folder, "guard.so"), os.O_RDONLY)
    os.set_inheritable(library, True)
    others = os.environ.get("LD_PRELOAD", "")
    if others.startswith("/proc/self/fd/"):
        sys.exit("guard.py: the allocator could not be preloaded")
    os.execve(sys.executable, command, {**os.environ, "LD_PRELOAD": f"/proc/self/fd/{library}:{others}"})


def preamble(script: str) -> List[str]:
    """The script's imports, and the variables that it sets for them. They run unguarded, which is much quicker."""
    with open(script, encoding="utf-8") as file:
        return re.findall(r'(?m)^ *((?:import \w|from [\w.]+ import \w|os\.environ\["\w+"\] = ").*)', file.read())


def take_spare_buffers() -> None:
    """NumPy keeps a few freed buffers of each small size, which have no guard."""
    numpy = sys.modules.get("numpy")
    spare.extend(numpy.empty(size, "uint8") for size in range(1024) for _ in range(8) if numpy)


def start(fill: int, cap: int, tight: bool) -> None:
    take_spare_buffers()
    with open("/proc/self/maps", "rb") as maps:
        code = re.search(rb"(?m)^(\w+)-(\w+) r-xp .*/_multiarray_umath\.", maps.read())
    numpy = [int(address, 16) for address in code.groups()] if code else [0, 0]
    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    room = MOST_ROOM if limit < 0 else min(MOST_ROOM, limit // 4)
    if not process.guard_start((ctypes.c_size_t * 6)(room, fill, cap, tight, *numpy)):
        sys.exit("guard.py: there is no address space for the blocks")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fill", type=int, default=160, help="the byte that fresh memory holds; slack has the next 15")
    parser.add_argument("--cap", type=int, default=0, help="refuse to hold more bytes than this in large blocks")
    parser.add_argument("--tight", action="store_true", help="give up a tensor's alignment, so that it has no slack")
    parser.add_argument("script")
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    preload([sys.executable, *sys.argv])
    exec("\n".join(preamble(options.script)), {})
    start(options.fill, options.cap, options.tight)
    sys.argv = [options.script, *options.arguments]
    try:
        runpy.run_path(options.script, run_name="__main__")
    finally:
        process.guard_finish()


if __name__ == "__main__":
    main()
