#include "probes/coverage/unwind.h"

#include <string.h>

/* DWARF's pointer encodings: a format in the low four bits, and what the value is relative to above them. */
enum {
    ABSOLUTE = 0x00,
    ULEB128 = 0x01,
    UDATA2 = 0x02,
    UDATA4 = 0x03,
    UDATA8 = 0x04,
    SIGNED = 0x08,
    FORMAT = 0x0f,
    FROM_HERE = 0x10,
    FROM_TABLE = 0x30,
    BASE = 0x70,
    OMITTED = 0xff,
};

typedef struct reader {
    const uint8_t *at;
    bool failed; /* it met an encoding that it does not know */
} reader;

typedef struct table_header {
    uint8_t version, frame_encoding, count_encoding, row_encoding;
    int32_t frame;
    uint32_t count;
    struct {
        int32_t start, entry;
    } rows[];
} table_header;

/* What the entries of many functions have in common: a CIE. */
typedef struct common_entry {
    const uint8_t *address;
    uint8_t code_encoding, handlers_encoding;
    bool usable;
} common_entry;

static uint64_t read_number(reader *in, unsigned format) {
    uint64_t value = 0;
    unsigned bits = 0, width = format & ~(unsigned)SIGNED;
    if (width == ULEB128) {
        do {
            value |= (uint64_t)(*in->at & 0x7f) << bits;
            bits += 7;
        } while (*in->at++ & 0x80 && bits < 64);
    } else if (width <= UDATA8) {
        for (unsigned size = width == UDATA2 ? 16 : width == UDATA4 ? 32 : 64; bits < size; bits += 8)
            value |= (uint64_t)*in->at++ << bits;
    } else {
        in->failed = true;
        return 0;
    }
    bool negative = format & SIGNED && bits < 64 && value >> (bits - 1);
    return negative ? value | UINT64_MAX << bits : value;
}

static uint8_t *read_pointer(reader *in, unsigned encoding) {
    uintptr_t here = (uintptr_t)in->at, value = read_number(in, encoding & FORMAT);
    unsigned base = encoding & ~(unsigned)FORMAT;
    in->failed |= base != ABSOLUTE && base != FROM_HERE;
    return (uint8_t *)(value && base == FROM_HERE ? here + value : value);
}

static common_entry read_common_entry(const uint8_t *address) {
    common_entry common = {.address = address, .handlers_encoding = OMITTED};
    const char *augmentation = (const char *)address + 9;
    if (*augmentation != 'z')
        return common;
    reader in = {.at = (const uint8_t *)strchr(augmentation, 0) + 1};
    /* The two alignment factors, the return address's register, and the size of what follows. */
    for (int i = 0; i < 4; i++)
        read_number(&in, ULEB128);
    for (const char *letter = augmentation + 1; *letter; letter++) {
        uint8_t encoding = *in.at++;
        if (*letter == 'R')
            common.code_encoding = encoding;
        else if (*letter == 'L')
            common.handlers_encoding = encoding;
        else if (*letter == 'P')
            read_number(&in, encoding & FORMAT);
        else /* Above all 'S', a signal frame: it starts before its code, and unwinders match its bytes. */
            return common;
    }
    common.usable = !in.failed;
    return common;
}

/* Reads an FDE up to its augmentation, and returns the size of its code, or 0 if it cannot be used. `common`
 * is kept from one call to the next, since neighbours mostly share it. */
static uint64_t read_entry(reader *in, common_entry *common) {
    if (read_number(in, UDATA4) == UINT32_MAX)
        return 0;
    const uint8_t *address = in->at;
    address -= read_number(in, UDATA4);
    if (address != common->address)
        *common = read_common_entry(address);
    if (!common->usable)
        return 0;
    read_number(in, common->code_encoding & FORMAT);
    uint64_t size = read_number(in, common->code_encoding & FORMAT);
    return in->failed ? 0 : size;
}

size_t rk_unwind_count(const uint8_t *table) {
    const table_header *header = (const table_header *)table;
    bool sorted = header->version == 1 && (header->frame_encoding & FORMAT & ~SIGNED) == UDATA4 &&
                  header->count_encoding == UDATA4 && header->row_encoding == (FROM_TABLE | SIGNED | UDATA4);
    return sorted ? header->count : 0;
}

size_t rk_unwind_functions(const rk_region *region, rk_function *functions) {
    const table_header *header = (const table_header *)region->unwind_table;
    common_entry common = {0};
    size_t count = 0, end = 0;
    for (size_t i = 0; i < header->count; i++) {
        const uint8_t *start = region->unwind_table + header->rows[i].start;
        if (!rk_region_holds(region, start))
            continue;
        reader in = {.at = region->unwind_table + header->rows[i].entry};
        size_t offset = (size_t)(start - region->start), size = read_entry(&in, &common);
        if (size == 0 || offset < end || size > region->size - offset)
            continue;
        functions[count++] =
            (rk_function){.offset = (uint32_t)offset, .size = (uint32_t)size, .entry = header->rows[i].entry};
        end = offset + size;
    }
    return count;
}

void rk_unwind_landing_pads(const rk_region *region, const rk_function *function,
                            void (*visit)(uint8_t *pad, void *data), void *data) {
    reader in = {.at = region->unwind_table + function->entry};
    common_entry common = {0};
    if (!read_entry(&in, &common) || common.handlers_encoding == OMITTED || !read_number(&in, ULEB128))
        return;
    in.at = read_pointer(&in, common.handlers_encoding);
    if (in.failed || !in.at || !rk_region_segment_holds(region, PT_LOAD, in.at, 4))
        return;

    uint8_t encoding = *in.at++;
    uint8_t *base = encoding == OMITTED ? region->start + function->offset : read_pointer(&in, encoding);
    if (*in.at++ != OMITTED)
        read_number(&in, ULEB128); /* where the table of types is */
    encoding = *in.at++;
    uint64_t size = read_number(&in, ULEB128);
    if (encoding > FORMAT || !rk_region_segment_holds(region, PT_LOAD, in.at, size))
        return;
    for (const uint8_t *end = in.at + size; in.at < end;) {
        uint64_t start = read_number(&in, encoding), length = read_number(&in, encoding);
        uint64_t pad = read_number(&in, encoding);
        read_number(&in, ULEB128); /* the action */
        /* With a section for each block, clang's size spans the tables of the function's later parts too. */
        if (in.failed || start > function->size || length > function->size - start)
            return;
        if (pad)
            visit(base + pad, data);
    }
}
