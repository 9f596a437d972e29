/* Names for addresses in ELF files, from their own symbol tables and DWARF. An address is in the file's
 * address space. Each file is indexed once and kept until the process ends; threads may share all of this. */
#ifndef RK_TRIAGE_SIGNATURE_SYMBOLS_H
#define RK_TRIAGE_SIGNATURE_SYMBOLS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The demangled name of the function that contains the address, for g_free. NULL if no symbol contains it,
 * as in most of a stripped library, or if the file cannot be read. */
char *rk_symbols_function(const char *module, uint64_t address);
bool rk_symbols_defines(const char *module, const char *function);

typedef struct rk_source_location {
    char *function; /* NULL if unknown */
    char *file;     /* NULL if unknown */
    int line;
} rk_source_location;

/* An empty array of rk_source_location that owns their strings. */
GArray *rk_source_locations_new(void);
/* The functions at the address, the innermost inlined one first. There is at least one rk_source_location. */
GArray *rk_symbols_places(const char *module, uint64_t address);

#endif
