#include "harnesses/condition.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* One comparison, and the rest. */
struct rk_condition {
    rk_term left, right;
    rk_relation relation;
    bool after_or;
    const rk_condition *next;
};

const char *rk_relation_sign(rk_relation relation) {
    return (const char *[RK_RELATION_END]){"==", "!=", "<=", ">=", "<", ">"}[relation];
}

bool rk_relation_holds(rk_relation relation, double left, double right) {
    switch (relation) {
    case RK_EQUAL:
        return left == right;
    case RK_UNEQUAL:
        return islessgreater(left, right);
    case RK_AT_MOST:
        return left <= right;
    case RK_AT_LEAST:
        return left >= right;
    case RK_BELOW:
        return left < right;
    default:
        return left > right;
    }
}

bool rk_condition_holds(const rk_condition *condition, const rk_case *item) {
    bool holds = true;
    for (const rk_condition *at = condition; at && !(holds && at->after_or); at = at->next)
        if (holds || at->after_or)
            holds = rk_relation_holds(at->relation, rk_term_value(&at->left, item),
                                      rk_term_value(&at->right, item));
    return holds;
}

typedef struct parser {
    rk_arena *arena;
    const char *text, *at;
    rk_message *message;
} parser;

static char peek(parser *from) {
    while (isspace((unsigned char)*from->at))
        from->at++;
    return *from->at;
}

static rk_status expected(parser *from, const char *what) {
    peek(from);
    return RK_FAIL(from->message, RK_INVALID, "column %td: expected %s", from->at - from->text + 1, what);
}

static bool take(parser *from, const char *sign) {
    peek(from);
    bool found = strncmp(from->at, sign, strlen(sign)) == 0;
    from->at += found ? strlen(sign) : 0;
    return found;
}

static size_t name_length(parser *from) {
    size_t length = 0;
    if (isalpha((unsigned char)peek(from)) || *from->at == '_')
        while (isalnum((unsigned char)from->at[length]) || from->at[length] == '_' || from->at[length] == '.')
            length++;
    return length;
}

static bool take_keyword(parser *from, const char *keyword) {
    bool found = name_length(from) == strlen(keyword) && strncasecmp(from->at, keyword, strlen(keyword)) == 0;
    from->at += found ? strlen(keyword) : 0;
    return found;
}

/* A name, or any text in double quotes. NULL, with nothing taken, if there is neither. */
static const char *take_word(parser *from) {
    size_t length = name_length(from);
    const char *closing = *from->at == '"' ? strchr(from->at + 1, '"') : NULL;
    if (!length && !closing)
        return NULL;
    const char *start = from->at + (closing != NULL);
    length = closing ? (size_t)(closing - start) : length;
    from->at = start + length + (closing != NULL);
    return memcpy(rk_arena_take(from->arena, length + 1), start, length);
}

static rk_status take_integer(parser *from, int64_t least, const char *what, int64_t *value) {
    char *end;
    *value = strtoll(from->at, &end, 10);
    if (end == from->at || *value < least || *value > INT32_MAX)
        return expected(from, what);
    from->at = end;
    return RK_OK;
}

static rk_status parse_arguments(parser *from, rk_term *term) {
    if (!take(from, "("))
        return expected(from, "(");
    int64_t input = 0, member = 0;
    term->attr = take_word(from);
    if (!term->attr)
        RK_TRY(take_integer(from, 0, "an input's number or an attribute's name", &input));
    if (!term->attr && take(from, "[")) {
        RK_TRY(take_integer(from, 0, "a place in the list", &member));
        if (!take(from, "]"))
            return expected(from, "]");
    }
    term->input = (size_t)input;
    term->member = (size_t)member;
    if (term->measure >= RK_DIM && take(from, ",")) {
        term->index_attr = take_word(from);
        if (!term->index_attr)
            RK_TRY(take_integer(from, INT32_MIN, "an index or an attribute's name", &term->index));
    } else if (term->measure == RK_DIM) {
        return expected(from, "a comma and an axis");
    }
    return take(from, ")") ? RK_OK : expected(from, ")");
}

static rk_status parse_term(parser *from, rk_term *term) {
    term->negated = take(from, "-");
    for (term->measure = RK_INPUTS; term->measure < RK_MEASURE_END; term->measure++)
        if (take_keyword(from, rk_measure_name(term->measure)))
            return term->measure < RK_OMITTED ? RK_OK : parse_arguments(from, term);
    term->measure = RK_LITERAL;
    term->literal = take_keyword(from, "true");
    if (term->literal != 0 || take_keyword(from, "false"))
        return RK_OK;
    char *end;
    term->literal = strtod(from->at, &end);
    if (end == from->at || isnan(term->literal))
        return expected(from, "a number, or a term such as rank(0)");
    from->at = end;
    return RK_OK;
}

static rk_status parse_word(parser *from, rk_condition *comparison) {
    const char *start = from->at, *word = take_word(from);
    bool is_dtype = comparison->left.measure == RK_DTYPE;
    if (word && peek(from) == '(') {
        from->at = start;
        return parse_term(from, &comparison->right);
    }
    if (!word || (is_dtype && rk_dtype_parse(word) == RK_NO_DTYPE)) {
        from->at = start;
        return expected(from, is_dtype ? "a dtype" : "a word");
    }
    comparison->right.literal = rk_word_value(word);
    return RK_OK;
}

static rk_status parse_comparison(parser *from, rk_condition *comparison) {
    RK_TRY(parse_term(from, &comparison->left));
    bool is_word = comparison->left.measure == RK_DTYPE || comparison->left.measure == RK_WORD;
    rk_relation end = is_word ? RK_AT_MOST : RK_RELATION_END;
    for (comparison->relation = RK_EQUAL; comparison->relation < end; comparison->relation++)
        if (take(from, rk_relation_sign(comparison->relation)))
            return is_word ? parse_word(from, comparison) : parse_term(from, &comparison->right);
    return expected(from, is_word ? "== or !=" : "==, !=, <, <=, > or >=");
}

rk_status rk_condition_parse(rk_arena *arena, const char *text, const rk_condition **condition,
                             rk_message *message) {
    parser from = {arena, text, text, message};
    const rk_condition **link = condition;
    bool after_or = false;
    do {
        rk_condition *comparison = RK_NEW(arena, rk_condition, 1);
        comparison->after_or = after_or;
        RK_TRY(parse_comparison(&from, comparison));
        *link = comparison;
        link = &comparison->next;
        after_or = take_keyword(&from, "or");
    } while (after_or || take_keyword(&from, "and"));
    return peek(&from) ? expected(&from, "\"and\", \"or\" or the end") : RK_OK;
}
