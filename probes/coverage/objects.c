#include "probes/coverage/objects.h"

#include "probes/coverage/unwind.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE = 4096, HUGE_PAGE = 2 << 20 };

typedef struct search {
    const char *const *libraries;
    rk_message *message;
    rk_status status;
    rk_code_offset end;
} search;

/* Zeroed memory at the same offset in a huge page as `like`. On huge pages, fork copies one page table entry
 * for 2 MB, and the child takes no fault to read or run it. */
static void *map_huge(size_t size, const void *like) {
    uint8_t *room = mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
        return NULL;
    size_t before = ((uintptr_t)like - (uintptr_t)room) % HUGE_PAGE, used = (size + PAGE - 1) / PAGE * PAGE;
    munmap(room, before);
    munmap(room + before + used, HUGE_PAGE - before);
    madvise(room + before, size, MADV_HUGEPAGE);
    return room + before;
}

rk_status rk_region_make_writable(const rk_region *region, rk_message *message) {
    uint8_t *start = region->start - (uintptr_t)region->start % PAGE;
    size_t size = ((size_t)(region->start - start) + region->size + PAGE - 1) / PAGE * PAGE;
    void *copy = map_huge(size, start);
    if (!copy || mprotect(memcpy(copy, start, size), size, PROT_READ | PROT_WRITE | PROT_EXEC) != 0 ||
        mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start) == MAP_FAILED)
        return RK_FAIL(message, RK_UNSUPPORTED, "cannot make the code of %s writable: %s",
                       region->object.dlpi_name, strerror(errno));
    return RK_OK;
}

/* Section headers are not loaded, so they come from the file. The size is 0 if there is no such section. */
static Elf64_Shdr find_section(const char *path, const char *name) {
    Elf64_Ehdr header;
    Elf64_Shdr names, section, found = {0};
    char text[32];
    size_t length = strlen(name) + 1;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return found;
    if (pread(file, &header, sizeof header, 0) == sizeof header &&
        pread(file, &names, sizeof names, (off_t)(header.e_shoff + header.e_shstrndx * sizeof names)) > 0)
        for (size_t i = 0; i < header.e_shnum && !found.sh_size; i++)
            if (pread(file, &section, sizeof section, (off_t)(header.e_shoff + i * sizeof section)) > 0 &&
                pread(file, text, length, (off_t)(names.sh_offset + section.sh_name)) == (ssize_t)length &&
                memcmp(text, name, length) == 0)
                found = section;
    close(file);
    return found;
}

static uint8_t *loaded(const struct dl_phdr_info *object, uint64_t address) {
    return (uint8_t *)(object->dlpi_addr + address);
}

static rk_status add_region(search *state, rk_region region) {
    if (rk_region_count == RK_MAX_REGIONS || region.size >= UINT32_MAX - state->end)
        return RK_FAIL(state->message, RK_UNSUPPORTED,
                       "%s is beyond the limit of %d segments and 4 GB of code", region.object.dlpi_name,
                       RK_MAX_REGIONS);
    region.first = state->end;
    state->end += (rk_code_offset)region.size;
    rk_regions[rk_region_count++] = region;
    return RK_OK;
}

static rk_status add_counters(search *state, const struct dl_phdr_info *object, Elf64_Shdr counters) {
    rk_region region = {
        .object = *object, .start = loaded(object, counters.sh_addr), .size = counters.sh_size};
    Elf64_Shdr table = find_section(object->dlpi_name, "__sancov_pcs");
    if (table.sh_size == region.size * sizeof *region.counted)
        region.counted = (const rk_counted_block *)loaded(object, table.sh_addr);
    region.seen = map_huge(region.size, NULL);
    if (!region.seen)
        return RK_FAIL(state->message, RK_NO_MEMORY, "no memory for the counters of %s", object->dlpi_name);
    return add_region(state, region);
}

static rk_status add_code(search *state, const struct dl_phdr_info *object) {
    rk_region region = {.object = *object};
    const Elf64_Phdr *segments = object->dlpi_phdr, *end = segments + object->dlpi_phnum;
    for (const Elf64_Phdr *segment = segments; segment < end; segment++)
        if (segment->p_type == PT_GNU_EH_FRAME)
            region.unwind_table = loaded(object, segment->p_vaddr);
    size_t most = region.unwind_table ? rk_unwind_count(region.unwind_table) : 0;
    for (const Elf64_Phdr *segment = segments; most && segment < end; segment++) {
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
            continue;
        region.start = loaded(object, segment->p_vaddr);
        region.size = segment->p_filesz;
        region.functions = map_huge(most * sizeof *region.functions, NULL);
        if (!region.functions)
            return RK_FAIL(state->message, RK_NO_MEMORY, "no memory for the functions of %s",
                           object->dlpi_name);
        region.function_count = rk_unwind_functions(&region, region.functions);
        RK_TRY(add_region(state, region));
    }
    return RK_OK;
}

static int visit_object(struct dl_phdr_info *object, size_t size, void *data) {
    (void)size;
    search *state = data;
    const char *const *prefix = state->libraries, *name = basename(object->dlpi_name);
    while (*prefix && strncmp(name, *prefix, strlen(*prefix)) != 0)
        prefix++;
    if (!*prefix || !*name)
        return 0;
    Elf64_Shdr counters = find_section(object->dlpi_name, "__sancov_cntrs");
    state->status = counters.sh_size ? add_counters(state, object, counters) : add_code(state, object);
    return state->status != RK_OK;
}

rk_status rk_regions_find(const char *const *libraries, rk_message *message) {
    search state = {.libraries = libraries, .message = message, .end = 1};
    dl_iterate_phdr(visit_object, &state);
    RK_TRY(state.status);
    if (rk_region_count == 0)
        return RK_FAIL(message, RK_UNSUPPORTED, "no loaded library named %s* has an unwind table or counters",
                       *libraries ? *libraries : "");
    if (!rk_journal_open(state.end))
        return RK_FAIL(message, RK_NO_MEMORY, "no shared memory for coverage: %s", strerror(errno));
    return RK_OK;
}
