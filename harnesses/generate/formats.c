/* Checksums and lengths are computed, since a parser goes no further where an edit of bytes breaks them. */
#include "harnesses/generate/formats.h"

#include <string.h>

enum { CAPACITY = 1024 };

/* What does not fit is dropped. */
typedef struct writer {
    rk_draft *draft;
    size_t size;
    uint8_t bytes[CAPACITY];
} writer;

#define PUT(out, literal) put(out, literal, sizeof(literal) - 1)
#define ANY_OF(out, ...)                                                                                     \
    ((const int[]){__VA_ARGS__}[rk_choose((out)->draft->choices, RK_COUNT(((const int[]){__VA_ARGS__})))])

static void put(writer *out, const void *bytes, size_t size) {
    size = size < CAPACITY - out->size ? size : CAPACITY - out->size;
    memcpy(out->bytes + out->size, bytes, size);
    out->size += size;
}

static void little(writer *out, int size, int64_t value) {
    for (int i = 0; i < size; i++)
        put(out, &(uint8_t){(uint8_t)((uint64_t)value >> 8 * i)}, 1);
}

static void big(writer *out, int size, int64_t value) {
    while (size--)
        little(out, 1, (int64_t)((uint64_t)value >> 8 * size));
}

/* For a header: mostly the true number. */
static int64_t stated(const writer *out, int64_t value) {
    if (!rk_one_in(out->draft, 32))
        return value;
    return rk_one_in(out->draft, 2) ? value + rk_pick(out->draft, -2, 8) : rk_pick_edge(out->draft);
}

static void put_samples(writer *out, int64_t count, int64_t mask) {
    for (int64_t i = 0, step = rk_pick(out->draft, 0, 255); i < count; i++)
        little(out, 1, (i + 1) * step & mask);
}

static uint32_t crc_of(const uint8_t *bytes, size_t size) {
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < 8 * size; i++)
        crc = crc >> 1 ^ ((crc ^ (uint32_t)bytes[i / 8] >> i % 8) & 1 ? 0xEDB88320 : 0);
    return ~crc;
}

static void put_stored_block(writer *out, const writer *data) {
    little(out, 1, 1);
    little(out, 2, (int64_t)data->size);
    little(out, 2, ~(int64_t)data->size);
    put(out, data->bytes, data->size);
}

static void put_zlib(writer *out, const writer *data) {
    int64_t sum = 1, sum_of_sums = 0;
    for (size_t i = 0; i < data->size; i++)
        sum_of_sums += sum += data->bytes[i];
    PUT(out, "\x78\x01");
    put_stored_block(out, data);
    big(out, 2, sum_of_sums % 65521);
    big(out, 2, sum % 65521);
}

/* Empties `data`. */
static void put_chunk(writer *out, const char *type, writer *data) {
    big(out, 4, (int64_t)data->size);
    size_t start = out->size;
    put(out, type, 4);
    put(out, data->bytes, data->size);
    big(out, 4, crc_of(out->bytes + start, out->size - start));
    data->size = 0;
}

static void put_png(writer *out, int64_t width, int64_t height) {
    enum { GREY = 0, RGB = 2, PALETTE = 3, GREY_ALPHA = 4, RGB_ALPHA = 6 };
    static const int channels[] = {[GREY] = 1, [RGB] = 3, [PALETTE] = 1, [GREY_ALPHA] = 2, [RGB_ALPHA] = 4};
    int colour = ANY_OF(out, GREY, RGB, PALETTE, GREY_ALPHA, RGB_ALPHA);
    int depth = channels[colour] == 1 ? ANY_OF(out, 8, 1, 2, 4) : ANY_OF(out, 8, 16);
    writer chunk = {.draft = out->draft}, rows = {.draft = out->draft};
    PUT(out, "\x89PNG\r\n\x1A\n");
    big(&chunk, 4, stated(out, width));
    big(&chunk, 4, stated(out, height));
    big(&chunk, 1, stated(out, depth));
    big(&chunk, 1, stated(out, colour));
    big(&chunk, 3, stated(out, 0));
    put_chunk(out, "IHDR", &chunk);
    if (colour == PALETTE) {
        put_samples(&chunk, 6, 255);
        put_chunk(out, "PLTE", &chunk);
    }
    if (colour < GREY_ALPHA && rk_one_in(out->draft, 4)) {
        put_samples(&chunk, colour == RGB ? 6 : 2, 1);
        put_chunk(out, "tRNS", &chunk);
    }
    for (int64_t row = 0; row < height; row++) {
        little(&rows, 1, rk_pick(out->draft, 0, 4));
        put_samples(&rows, (width * channels[colour] * depth + 7) / 8, 255);
    }
    put_zlib(&chunk, &rows);
    put_chunk(out, "IDAT", &chunk);
    put_chunk(out, "IEND", &chunk);
}

/* Three codes of two bits. */
static void put_huffman_table(writer *out, int table, const char *symbols) {
    PUT(out, "\xFF\xC4\0\x16");
    big(out, 1, table);
    PUT(out, "\0\3\0\0\0\0\0\0\0\0\0\0\0\0\0\0");
    put(out, symbols, 3);
}

static void put_jpeg(writer *out, int64_t width, int64_t height) {
    int64_t components = ANY_OF(out, 1, 3, 3, 4);
    bool is_progressive = rk_one_in(out->draft, 4);
    PUT(out, "\xFF\xD8\xFF\xDB\0\x43\0");
    put_samples(out, 64, 15);
    big(out, 2, is_progressive ? 0xFFC2 : 0xFFC0);
    big(out, 2, 8 + 3 * components);
    big(out, 1, stated(out, 8));
    big(out, 2, stated(out, 3 * height));
    big(out, 2, stated(out, 3 * width));
    big(out, 1, components);
    for (int64_t i = 1; i <= components; i++)
        big(out, 3, i << 16 | (i == 1 ? ANY_OF(out, 0x11, 0x22, 0x21, 0x12) : 0x11) << 8);
    put_huffman_table(out, 0x00, "\0\1\3");
    put_huffman_table(out, 0x10, "\0\1\x11");
    PUT(out, "\xFF\xDA");
    big(out, 2, 6 + 2 * components);
    big(out, 1, components);
    for (int64_t i = 1; i <= components; i++)
        big(out, 2, i << 8);
    big(out, 3, is_progressive ? 0 : 63 << 8);
    put_samples(out, 24, 0x52);
    PUT(out, "\xFF\xD9");
}

/* With codes of 8 bits, the pixels of a small frame stand for themselves. */
static void put_gif(writer *out, int64_t width, int64_t height) {
    PUT(out, "GIF89a");
    little(out, 2, stated(out, width));
    little(out, 2, stated(out, height));
    PUT(out, "\x81\0\0");
    put_samples(out, 12, 255);
    for (int frames = ANY_OF(out, 1, 1, 2, 3); frames > 0; frames--) {
        int64_t left = rk_one_in(out->draft, 4) ? rk_pick(out->draft, 0, width - 1) : 0;
        if (rk_one_in(out->draft, 3))
            PUT(out, "\x21\xF9\4\5\0\0\1\0");
        PUT(out, ",");
        little(out, 2, stated(out, left));
        little(out, 2, stated(out, 0));
        little(out, 2, stated(out, width - left));
        little(out, 2, stated(out, height));
        little(out, 1, ANY_OF(out, 0, 0, 0, 0x40));
        little(out, 1, 7);
        little(out, 1, (width - left) * height + 2);
        PUT(out, "\x80");
        put_samples(out, (width - left) * height, stated(out, 3));
        PUT(out, "\x81\0");
    }
    PUT(out, ";");
}

static void put_bmp(writer *out, int64_t width, int64_t height) {
    enum { HEADERS = 54 };
    int64_t bits = ANY_OF(out, 24, 8, 32), size = (bits * width + 31) / 32 * 4 * height;
    PUT(out, "BM");
    little(out, 8, HEADERS + size);
    little(out, 4, stated(out, HEADERS));
    little(out, 4, 40);
    little(out, 4, stated(out, width));
    little(out, 4, stated(out, rk_one_in(out->draft, 4) ? -height : height));
    little(out, 2, 1);
    little(out, 2, stated(out, bits));
    put_samples(out, 24, 0);
    put_samples(out, size, 255);
}

static void put_wav(writer *out, int64_t frames, int64_t channels) {
    int64_t rate = ANY_OF(out, 8000, 44100, 1), size = 2 * channels * frames;
    PUT(out, "RIFF");
    little(out, 4, stated(out, 36 + size));
    PUT(out, "WAVEfmt ");
    little(out, 4, stated(out, 16));
    little(out, 2, 1);
    little(out, 2, stated(out, channels));
    little(out, 4, stated(out, rate));
    little(out, 4, stated(out, 2 * channels * rate));
    little(out, 2, stated(out, 2 * channels));
    little(out, 2, stated(out, 16));
    PUT(out, "data");
    little(out, 4, stated(out, size));
    put_samples(out, size, 255);
}

static rk_string text_of(const writer *out) {
    return (rk_string){rk_arena_copy(out->draft->arena, out->bytes, out->size), out->size};
}

rk_string rk_draw_media(rk_draft *draft) {
    static void (*const formats[])(writer *, int64_t, int64_t) = {put_png, put_jpeg, put_gif, put_bmp,
                                                                  put_wav};
    writer out = {.draft = draft};
    int64_t width = rk_pick(draft, 1, 8), height = rk_pick(draft, 1, 4);
    formats[rk_choose(draft->choices, RK_COUNT(formats))](&out, width, height);
    return text_of(&out);
}

rk_string rk_draw_compressed(rk_draft *draft) {
    writer out = {.draft = draft}, data = {.draft = draft};
    put_samples(&data, rk_pick_extent(draft, 64), 255);
    if (rk_one_in(draft, 2)) {
        put_zlib(&out, &data);
    } else {
        PUT(&out, "\x1F\x8B\x08\0\0\0\0\0\0\3");
        put_stored_block(&out, &data);
        little(&out, 4, crc_of(data.bytes, data.size));
        little(&out, 4, stated(&out, (int64_t)data.size));
    }
    return text_of(&out);
}

static void put_varint(writer *out, uint64_t value) {
    for (; value >= 128; value >>= 7)
        little(out, 1, (int64_t)(value & 127) | 128);
    little(out, 1, (int64_t)value);
}

static void put_number(writer *out, unsigned tag, int64_t value) {
    put_varint(out, (uint64_t)tag << 3);
    put_varint(out, (uint64_t)value);
}

/* Empties `field`. */
static void put_field(writer *out, unsigned tag, writer *field) {
    put_varint(out, (uint64_t)tag << 3 | 2);
    put_varint(out, field->size);
    put(out, field->bytes, field->size);
    field->size = 0;
}

/* A dtype's number, the bytes of an element, and the tag of its own list of values. The first is int64. */
static const struct tensor_type {
    int number, size;
    unsigned tag;
} tensor_types[] = {{9, 8, 10}, {1, 4, 5}, {3, 4, 7}, {2, 8, 6}, {10, 1, 11}, {7, 1, 8}, {19, 2, 13}};

/* All dimensions are equal, and so are all elements. */
static void put_tensor(writer *out, const struct tensor_type *type, int rank, int64_t extent, int64_t value) {
    writer field = {.draft = out->draft}, dim = {.draft = out->draft};
    int64_t count = 1;
    put_number(out, 1, stated(out, type->number));
    for (; rank > 0; rank--, count *= extent) {
        put_number(&dim, 1, stated(out, extent));
        put_field(&field, 2, &dim);
    }
    put_field(out, 2, &field);
    while (count--)
        little(&field, type->size, stated(out, value));
    put_field(out, rk_one_in(out->draft, 4) ? type->tag : 4, &field);
}

/* A feature has a list of strings, of floats or of integers. */
static void put_feature(writer *out) {
    writer list = {.draft = out->draft}, values = {.draft = out->draft};
    put_samples(&values, ANY_OF(out, 4, 1, 8, 0), 127);
    put_field(&list, 1, &values);
    put_field(out, (unsigned)rk_pick(out->draft, 1, 3), &list);
}

/* A map from names to features, and in a sequence's example another to lists of them. */
static void put_example(writer *out) {
    writer map = {.draft = out->draft}, entry = map, value = map, step = map;
    for (unsigned tag = 1, last = 1U + rk_one_in(out->draft, 2); tag <= last; tag++) {
        for (int64_t name = rk_pick(out->draft, 'a', 'b'); name >= 'a'; name--) {
            little(&value, 1, name);
            put_field(&entry, 1, &value);
            if (tag == 1)
                put_feature(&value);
            for (int64_t steps = tag == 1 ? 0 : rk_pick(out->draft, 0, 2); steps > 0; steps--) {
                put_feature(&step);
                put_field(&value, 1, &step);
            }
            put_field(&entry, 2, &value);
            put_field(&map, 1, &entry);
        }
        put_field(out, tag, &map);
    }
}

rk_string rk_draw_serialized(rk_draft *draft) {
    writer out = {.draft = draft};
    if (rk_one_in(draft, 3)) {
        put_example(&out);
    } else {
        const struct tensor_type *type = &tensor_types[rk_choose(draft->choices, RK_COUNT(tensor_types))];
        int rank = ANY_OF(&out, 1, 2, 0, 3);
        put_tensor(&out, type, rank, ANY_OF(&out, 1, 2, 3, 0), 1);
    }
    return text_of(&out);
}

rk_string rk_draw_sparse_part(rk_draft *draft) {
    writer out = {.draft = draft};
    bool is_indices = rk_one_in(draft, 3);
    put_tensor(&out, tensor_types, is_indices ? 2 : 1, 1, is_indices ? 0 : 2);
    return text_of(&out);
}
