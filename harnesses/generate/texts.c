/* The elements of tensors of strings. None is a path or an address that could be reached. */
#include "harnesses/generate/formats.h"
#include "harnesses/generate/kinds.h"

#include <rankle/names.h>

#include <string.h>

#define TEXT(literal)                                                                                        \
    { literal, sizeof(literal) - 1 }

static const rk_string plain[] = {TEXT("a"),   TEXT(""),  TEXT("b"),   TEXT("ab"), TEXT("a b"),
                                  TEXT("A,b"), TEXT("1"), TEXT("0"),   TEXT("-2"), TEXT("1.5"),
                                  TEXT(" "),   TEXT(","), TEXT("1,2"), TEXT("YQ"), TEXT(" a  b ")};

static const rk_string odd[] = {
    /* Two, three and four bytes of UTF-8, a letter whose capital is two, and a byte order mark. */
    TEXT("\xC3\xA9"), TEXT("\xE2\x82\xAC"), TEXT("\xF0\x9F\x98\x80"), TEXT("\xC3\x9F"), TEXT("\xEF\xBB\xBF"),
    /* No UTF-8: cut short, a stray byte, overlong, a surrogate, beyond the last code point. */
    TEXT("\xE2\x82"), TEXT("\xF0"), TEXT("\x80"), TEXT("\xFF"), TEXT("\xC0\x80"), TEXT("\xED\xA0\x80"),
    TEXT("\xF4\x90\x80\x80"), TEXT("\0"), TEXT("\n"), TEXT("\r\n"), TEXT("\t"), TEXT("\""), TEXT("\\"),
    TEXT("="),
    /* Numbers at the ends of their types. */
    TEXT("2147483648"), TEXT("-9223372036854775809"), TEXT("1e999"), TEXT("nan"), TEXT("-inf"), TEXT("0x10"),
    TEXT("+"), TEXT("."), TEXT("1e"),
    /* Patterns and formats. */
    TEXT(".*"), TEXT("(a|b)+"), TEXT("["), TEXT("\\1"), TEXT("a{2}"), TEXT("^$"), TEXT("%s"), TEXT("{}")};

static rk_string pick_piece(rk_draft *draft, bool is_odd) {
    return is_odd ? odd[rk_choose(draft->choices, RK_COUNT(odd))]
                  : plain[rk_choose(draft->choices, RK_COUNT(plain))];
}

static rk_string joined(rk_draft *draft, rk_string left, rk_string right) {
    char *bytes = rk_arena_take(draft->arena, left.size + right.size);
    memcpy(mempcpy(bytes, left.bytes, left.size), right.bytes, right.size);
    return (rk_string){bytes, left.size + right.size};
}

static rk_string draw_any(rk_draft *draft) {
    uint64_t way = rk_choose(draft->choices, 16);
    rk_string text = pick_piece(draft, way >= 10 && way < 13);
    if (way == 13 || way == 14)
        for (int64_t more = rk_pick(draft, 1, 3); more > 0; more--)
            text = joined(draft, text, pick_piece(draft, rk_one_in(draft, 2)));
    if (way < 15 || !text.size)
        return text;
    /* A short string is kept inside its object, up to 15 or 22 bytes. */
    size_t size = (size_t[]){16, 23, 4, 8, 64, 300}[rk_choose(draft->choices, 6)];
    char *bytes = rk_arena_take(draft->arena, size);
    rk_bytes_repeat(bytes, size, text.bytes, text.size);
    return (rk_string){bytes, size};
}

static rk_string draw_record(rk_draft *draft) {
    rk_string record = TEXT("");
    for (int64_t fields = rk_pick(draft, 1, 3); fields > 0; fields--) {
        const char *field = rk_pick_word(draft, "1 0 -2 7 1.5 a \"1\" \"a,\"\"b\"");
        record = joined(draft, record, (rk_string){field, rk_one_in(draft, 4) ? 0 : strlen(field)});
        record = joined(draft, record, (rk_string){",", fields > 1});
    }
    return record;
}

/* For inputs and attributes alike. */
static const struct {
    const char *names, *words;
} vocabulary[] = {
    {"pattern tokenexp", "a a* . .* (a|b)+ (.)(.*) ^ $ \\b \\d+ [^a] a{2} (?i)A \\pL \\C ("},
    {"rewrite", "b \\0 \\1 \\2\\1 \\0\\0 \\"},
    {"sep separator separators delimiter field_delim", ", , ; a ab \xC3\xA9"},
    {"left_pad right_pad na_value", "1 a ab \xC3\xA9"},
    {"*dense_keys *sparse_keys *ragged_keys", "a b c"},
    {"input_encoding", "UTF-8 UTF-8 UTF-16 UTF-16-BE UTF-32-LE UTF-7 US-ASCII ISO-8859-1 Shift-JIS"},
    {"encoding", "utf-8"},
    {"compression_type", "ZLIB GZIP"},
    {"dct_method", "INTEGER_FAST INTEGER_ACCURATE"},
    {"method", "farmhash64"},
    {"split_types", "inequality equality"},
    {"json_examples", "{} {\"features\":{\"feature\":{\"a\":{\"int64List\":{\"value\":[1,\"2\"]}}}}} "
                      "{\"features\":{\"feature\":{\"a\":{\"floatList\":{\"value\":[1.5]}},"
                      "\"b\":{\"bytesList\":{\"value\":[\"YQ==\"]}}}}}"},
};

const char *rk_word_for(rk_draft *draft, const char *name) {
    for (size_t i = 0; i < RK_COUNT(vocabulary); i++)
        if (rk_name_in(vocabulary[i].names, name))
            return rk_pick_word(draft, vocabulary[i].words);
    return NULL;
}

/* What the name of an argument asks for, where that is more than a word. */
static const struct {
    const char *names;
    rk_string (*draw)(rk_draft *draft);
} formats[] = {{"contents", rk_draw_media},
               {"bytes", rk_draw_compressed},
               {"serialized", rk_draw_serialized},
               {"serialized_sparse", rk_draw_sparse_part},
               {"records", draw_record}};

rk_string rk_draw_text(rk_draft *draft, const char *name) {
    if (rk_one_in(draft, 6))
        return draw_any(draft);
    for (size_t i = 0; i < RK_COUNT(formats); i++)
        if (rk_name_in(formats[i].names, name))
            return formats[i].draw(draft);
    const char *word = rk_word_for(draft, name);
    return word ? (rk_string){word, strlen(word)} : draw_any(draft);
}
