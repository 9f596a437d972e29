/* A library for sandboxed processes. What the C library would create in /dev/shm or /tmp, whatever TMPDIR
 * says, it creates in TMPDIR. The sandbox can then keep those two closed: they hold other programs' files,
 * and would fill with what killed processes leave, such as the file with which LLVM's OpenMP registers
 * itself. */
#include <fcntl.h>
#include <limits.h>
#include <semaphore.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

/* With a name that is too long, the path is one that no call takes. */
typedef struct path {
    char text[PATH_MAX + 1];
} path;

static path path_of(const char *kind, const char *name) {
    const char *folder = getenv("TMPDIR");
    path result;
    snprintf(result.text, sizeof result.text, "%s/%s.%s", folder ? folder : P_tmpdir, kind,
             name + strspn(name, "/"));
    return result;
}

int shm_open(const char *name, int flags, mode_t mode) {
    return open(path_of("shm", name).text, flags | O_NOFOLLOW | O_CLOEXEC, mode);
}

int shm_unlink(const char *name) {
    return unlink(path_of("shm", name).text);
}

static sem_t *map_semaphore(int file, unsigned value) {
    bool fresh = lseek(file, 0, SEEK_END) == 0;
    if (fresh && ftruncate(file, sizeof(sem_t)) != 0)
        return SEM_FAILED;
    sem_t *semaphore = mmap(NULL, sizeof *semaphore, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    return semaphore == MAP_FAILED || (fresh && sem_init(semaphore, 1, value) != 0) ? SEM_FAILED : semaphore;
}

sem_t *sem_open(const char *name, int flags, ...) {
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    unsigned value = flags & O_CREAT ? va_arg(arguments, unsigned) : 0;
    va_end(arguments);
    int file = open(path_of("sem", name).text, (flags & (O_CREAT | O_EXCL)) | O_RDWR | O_CLOEXEC, mode);
    if (file < 0)
        return SEM_FAILED;
    flock(file, LOCK_EX);
    sem_t *semaphore = map_semaphore(file, value);
    flock(file, LOCK_UN);
    close(file);
    return semaphore;
}

int sem_close(sem_t *semaphore) {
    return munmap(semaphore, sizeof *semaphore);
}

int sem_unlink(const char *name) {
    return unlink(path_of("sem", name).text);
}

FILE *tmpfile(void) {
    path name = path_of("tmp", "XXXXXX");
    int file = mkstemp(name.text);
    if (file < 0)
        return NULL;
    unlink(name.text);
    return fdopen(file, "w+");
}

FILE *tmpfile64(void) {
    return tmpfile();
}
