#include "harnesses/engines/build.h"

#include "harnesses/generate/choices.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

static size_t aligned(size_t size, size_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
}

static uint64_t hash_of_build_id(const struct dl_phdr_info *object, const Elf64_Phdr *segment) {
    const char *notes = (const char *)(object->dlpi_addr + segment->p_vaddr);
    size_t alignment = segment->p_align == 8 ? 8 : 4;
    for (size_t at = 0; at + sizeof(Elf64_Nhdr) <= segment->p_memsz;) {
        const Elf64_Nhdr *note = (const Elf64_Nhdr *)(notes + at);
        size_t start = aligned(at + sizeof *note + note->n_namesz, alignment);
        at = aligned(start + note->n_descsz, alignment);
        if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof "GNU" && at <= segment->p_memsz)
            return rk_hash(0, notes + start, note->n_descsz);
    }
    return 0;
}

static uint64_t hash_of_file(const char *path) {
    static char chunk[1 << 16];
    uint64_t hash = 0;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    for (ssize_t size; (size = read(file, chunk, sizeof chunk)) > 0;)
        hash = rk_hash(hash, chunk, (size_t)size);
    close(file);
    return hash;
}

/* The program itself and the kernel's own object have no path. */
static int add_object(struct dl_phdr_info *object, size_t size, void *sum) {
    (void)size;
    if (!strchr(object->dlpi_name, '/'))
        return 0;
    uint64_t hash = 0;
    for (size_t i = 0; i < object->dlpi_phnum && !hash; i++)
        if (object->dlpi_phdr[i].p_type == PT_NOTE)
            hash = hash_of_build_id(object, &object->dlpi_phdr[i]);
    *(uint64_t *)sum += hash ? hash : hash_of_file(object->dlpi_name);
    return 0;
}

uint64_t rk_loaded_build(void) {
    uint64_t sum = 0;
    dl_iterate_phdr(add_object, &sum);
    return sum;
}
