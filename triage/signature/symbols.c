#include "triage/signature/symbols.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

typedef struct symbol {
    uint64_t start, size;
    const char *name;
} symbol;

typedef struct module_index {
    Elf *elf;
    Dwarf *dwarf;
    GArray *symbols; /* by start */
} module_index;

/* libdw fills its own caches as it is asked, so lookups take turns too. */
static GMutex mutex;

/* Aliases, and functions that the linker folded, share a start. Their names settle which one is found. */
static int compare_symbols(const void *left, const void *right) {
    const symbol *a = left, *b = right;
    return a->start != b->start ? (a->start > b->start) - (a->start < b->start) : strcmp(b->name, a->name);
}

static void add_functions(module_index *index, Elf_Scn *section, const GElf_Shdr *header) {
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym entry;
    for (int i = 0; data && gelf_getsym(data, i, &entry); i++) {
        if (GELF_ST_TYPE(entry.st_info) != STT_FUNC || entry.st_shndx == SHN_UNDEF || entry.st_size == 0)
            continue;
        symbol function = {entry.st_value, entry.st_size,
                           elf_strptr(index->elf, header->sh_link, entry.st_name)};
        if (function.name)
            g_array_append_val(index->symbols, function);
    }
}

static Elf *map_file(const char *path) {
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return NULL;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return NULL;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    elf_cntl(elf, ELF_C_FDREAD);
    close(file);
    return elf;
}

static module_index *index_of(const char *path) {
    static GHashTable *indexes;
    if (!indexes)
        indexes = g_hash_table_new(g_str_hash, g_str_equal);
    module_index *index = g_hash_table_lookup(indexes, path);
    if (index)
        return index;
    index = g_new0(module_index, 1);
    g_hash_table_insert(indexes, g_strdup(path), index);
    index->symbols = g_array_new(FALSE, FALSE, sizeof(symbol));
    index->elf = map_file(path);
    if (!index->elf)
        return index;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(index->elf, section));)
        if (gelf_getshdr(section, &header) && (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
            add_functions(index, section, &header);
    g_array_sort(index->symbols, compare_symbols);
    index->dwarf = dwarf_begin_elf(index->elf, DWARF_C_READ, NULL);
    return index;
}

/* What follows a dot marks a part or a copy that the compiler made: ".cold", ".isra.0". */
static char *demangle(const char *name) {
    if (!name)
        return NULL;
    g_autofree char *whole = g_strndup(name, strcspn(name, ".@"));
    char *readable = g_str_has_prefix(whole, "_Z") ? __cxa_demangle(whole, NULL, NULL, NULL) : NULL;
    char *result = g_utf8_make_valid(readable ? readable : whole, -1);
    free(readable);
    return result;
}

static const char *symbol_at(const module_index *index, uint64_t address) {
    guint low = 0, high = index->symbols->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(index->symbols, symbol, middle).start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    const symbol *before = low ? &g_array_index(index->symbols, symbol, low - 1) : NULL;
    return before && address - before->start < before->size ? before->name : NULL;
}

char *rk_symbols_function(const char *module, uint64_t address) {
    g_mutex_lock(&mutex);
    const char *name = symbol_at(index_of(module), address);
    g_mutex_unlock(&mutex);
    return demangle(name);
}

bool rk_symbols_defines(const char *module, const char *function) {
    g_mutex_lock(&mutex);
    const GArray *symbols = index_of(module)->symbols;
    g_mutex_unlock(&mutex);
    for (guint i = 0; i < symbols->len; i++)
        if (strcmp(g_array_index(symbols, symbol, i).name, function) == 0)
            return true;
    return false;
}

static void clear_place(void *data) {
    rk_source_location *place = data;
    g_free(place->function);
    g_free(place->file);
}

GArray *rk_source_locations_new(void) {
    GArray *places = g_array_new(FALSE, FALSE, sizeof(rk_source_location));
    g_array_set_clear_func(places, clear_place);
    return places;
}

static void add_place(GArray *places, const char *name, const char *file, int line) {
    rk_source_location place = {demangle(name), file ? g_utf8_make_valid(file, -1) : NULL, line};
    g_array_append_val(places, place);
}

static const char *name_of(Dwarf_Die *function) {
    Dwarf_Attribute attribute;
    const char *name = dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));
    return name ? name : dwarf_diename(function);
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    dwarf_formudata(dwarf_attr(entry, name, &attribute), &value);
    return value;
}

/* Adds the inlined calls below `parent`, and moves `file` and `line` out to where the outermost was made. */
static bool add_inlined(GArray *places, Dwarf_Die *parent, Dwarf_Files *files, uint64_t address,
                        const char **file, int *line) {
    Dwarf_Die child;
    for (int end = dwarf_child(parent, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
        if (dwarf_tag(&child) == DW_TAG_namespace && add_inlined(places, &child, files, address, file, line))
            return true;
        if (dwarf_haspc(&child, address) != 1)
            continue;
        add_inlined(places, &child, files, address, file, line);
        if (dwarf_tag(&child) == DW_TAG_inlined_subroutine) {
            add_place(places, name_of(&child), *file, *line);
            *file = dwarf_filesrc(files, number_of(&child, DW_AT_call_file), NULL, NULL);
            *line = (int)number_of(&child, DW_AT_call_line);
        }
        return true;
    }
    return false;
}

GArray *rk_symbols_places(const char *module, uint64_t address) {
    GArray *places = rk_source_locations_new();
    const char *file = NULL;
    int line = 0;
    g_mutex_lock(&mutex);
    const module_index *index = index_of(module);
    Dwarf_Die unit;
    Dwarf_Files *files;
    if (index->dwarf && dwarf_addrdie(index->dwarf, address, &unit) &&
        dwarf_getsrcfiles(&unit, &files, NULL) == 0) {
        Dwarf_Line *row = dwarf_getsrc_die(&unit, address);
        file = dwarf_linesrc(row, NULL, NULL);
        dwarf_lineno(row, &line);
        add_inlined(places, &unit, files, address, &file, &line);
    }
    add_place(places, symbol_at(index, address), file, line);
    g_mutex_unlock(&mutex);
    return places;
}
