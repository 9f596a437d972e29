/* The elements of tensors of strings. None is a path or an address that could be reached. */
#include "harnesses/generate/kinds.h"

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

rk_string rk_draw_text(rk_draft *draft, const char *name) {
    (void)name;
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
