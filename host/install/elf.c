#include "host/install/elf.h"

#include "host/text/messages.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

/* The linker's name for the header of this very program. */
extern const ElfW(Ehdr) __ehdr_start;

static bool mentions(const Elf_Data *names, const char *text) {
    return memmem(names->d_buf, names->d_size, text, strlen(text)) != NULL;
}

static bool read_dynamic(Elf *elf, Elf_Scn *section, size_t names_index, rk_elf_facts *facts) {
    Elf_Data *entries = elf_getdata(section, NULL), *names = elf_getdata(elf_getscn(elf, names_index), NULL);
    if (!entries || !names || !names->d_buf)
        return false;
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(entries, i, &entry); i++) {
        const char *text = elf_strptr(elf, names_index, entry.d_un.d_val);
        if (text && entry.d_tag == DT_SONAME && !strchr(text, '/'))
            g_strlcpy(facts->soname, text, sizeof facts->soname);
        if (text && entry.d_tag == DT_NEEDED) {
            g_strlcat(facts->needed, text, sizeof facts->needed);
            g_strlcat(facts->needed, " ", sizeof facts->needed);
        }
        if (text && (entry.d_tag == DT_RPATH || entry.d_tag == DT_RUNPATH))
            g_strlcpy(facts->search_path, text, sizeof facts->search_path);
    }
    facts->is_plugin = mentions(names, "rk_plugin_entry");
    facts->calls_python = mentions(names, "PyModule_Create") || mentions(names, "PyErr_") ||
                          mentions(names, "PyModuleDef_Init");
    facts->sanitized = mentions(names, "__asan_version_mismatch_check");
    facts->old_strings = !mentions(names, "__cxx11") && mentions(names, "_ZNSs");
    return true;
}

static bool read_facts(Elf *elf, const char *path, rk_elf_facts *facts, GError **error) {
    GElf_Ehdr header;
    if (!gelf_getehdr(elf, &header) || header.e_type != ET_DYN)
        return rk_refuse(error, "%s is not a shared library", path);
    if (header.e_machine != __ehdr_start.e_machine ||
        header.e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS])
        return rk_refuse(error, "%s is built for another architecture (ELF machine %u, not %u)", path,
                         header.e_machine, __ehdr_start.e_machine);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr about;
        if (gelf_getshdr(section, &about) && about.sh_type == SHT_DYNAMIC &&
            read_dynamic(elf, section, about.sh_link, facts))
            return true;
    }
    return rk_refuse(error, "%s is truncated or damaged: it has no dynamic section", path);
}

bool rk_elf_inspect(const char *path, rk_elf_facts *facts, GError **error) {
    *facts = (rk_elf_facts){0};
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return rk_refuse(error, "%s: %s", path, g_strerror(errno));
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    bool read = read_facts(elf, path, facts, error);
    elf_end(elf);
    close(file);
    return read;
}
