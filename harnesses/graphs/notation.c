#include "harnesses/graphs/notation.h"

#include <string.h>

enum { LONGEST_EXPANSION = 8192, DEEPEST = 24, MOST_ARGUMENTS = 4 };

typedef struct span {
    const char *start, *end;
} span;

typedef struct expander {
    const rk_patterns *patterns;
    rk_choices *choices;
    char *text;
    size_t length;
    rk_message *message;
} expander;

/* The arguments of the macro that is being put in. They are written in the terms of its caller. */
typedef struct frame {
    span arguments[MOST_ARGUMENTS];
    const struct frame *caller;
} frame;

/* Blanks the comments, and joins each indented line to the one before. */
static void tidy(char *text) {
    for (char *comment = strchr(text, '#'); comment; comment = strchr(comment, '#'))
        memset(comment, ' ', strcspn(comment, "\n"));
    for (char *indent = strstr(text, "\n "); indent; indent = strstr(indent, "\n "))
        *indent = ' ';
}

static span trimmed(span text) {
    while (text.start < text.end && strchr(" \n", *text.start))
        text.start++;
    while (text.end > text.start && strchr(" \n", text.end[-1]))
        text.end--;
    return text;
}

rk_patterns rk_patterns_read(rk_arena *arena, const char *text) {
    size_t length = text ? strlen(text) : 0, most = 0;
    char *copy = RK_NEW(arena, char, length + 2);
    copy[0] = '\n';
    stpcpy(copy + 1, text ? text : "");
    tidy(copy);
    for (const char *next = strstr(copy, "\n["); next; next = strstr(next + 1, "\n["))
        most++;
    rk_patterns read = {RK_NEW(arena, rk_section, most), RK_NEW(arena, rk_section, most), 0, 0};
    for (char *next = strstr(copy, "\n["); next;) {
        char *title = next + 2, *end = title + strcspn(title, "]\n");
        *next = '\0';
        next = strstr(end, "\n[");
        rk_section section = {title, *end == ']' ? end + 1 : ""};
        *end = '\0';
        *(*title == '@' ? &read.macros[read.macro_count++] : &read.patterns[read.pattern_count++]) = section;
    }
    return read;
}

/* The first of `stops` that is outside all brackets; `end` if there is none. */
static const char *find_outside(const char *at, const char *end, const char *stops) {
    for (int depth = 0; at < end; at++) {
        if (depth == 0 && strchr(stops, *at))
            break;
        depth += (strchr("{([", *at) != NULL) - (strchr("})]", *at) != NULL);
    }
    return at;
}

static rk_status expand(expander *state, span text, const frame *within, int depth);

static rk_status expand_choice(expander *state, const char **at, const char *end, const frame *within,
                               int depth) {
    const char *first = *at + 1, *close = find_outside(first, end, "}");
    if (close == end)
        return RK_FAIL(state->message, RK_INVALID, "a brace is not closed: %.40s", *at);
    uint64_t count = 1;
    for (const char *bar = find_outside(first, close, "|"); bar < close;
         bar = find_outside(bar + 1, close, "|"))
        count++;
    for (uint64_t skipped = rk_choose(state->choices, count); skipped > 0; skipped--)
        first = find_outside(first, close, "|") + 1;
    *at = close + 1;
    return expand(state, trimmed((span){first, find_outside(first, close, "|")}), within, depth + 1);
}

/* Sections with one name are alternatives. */
static const rk_section *choose_macro(expander *state, const char *name, size_t length) {
    const rk_section *chosen = NULL, *macros = state->patterns->macros;
    for (size_t i = 0, seen = 0; i < state->patterns->macro_count; i++)
        if (strncmp(macros[i].title, name, length) == 0 && !macros[i].title[length] &&
            rk_choose(state->choices, ++seen) == 0)
            chosen = &macros[i];
    return chosen;
}

static rk_status expand_macro(expander *state, const char **at, const char *end, const frame *within,
                              int depth) {
    size_t length = 1 + strspn(*at + 1, "abcdefghijklmnopqrstuvwxyz_");
    const rk_section *macro = choose_macro(state, *at, length);
    if (!macro)
        return RK_FAIL(state->message, RK_INVALID, "there is no macro %.*s", (int)length, *at);
    frame call = {.caller = within};
    *at += length;
    for (size_t i = 0; *at < end && **at == (i ? ',' : '(') && i < MOST_ARGUMENTS; i++) {
        const char *start = *at + 1;
        *at = find_outside(start, end, ",)");
        call.arguments[i] = trimmed((span){start, *at});
    }
    if (call.arguments->start && (*at == end || *(*at)++ != ')'))
        return RK_FAIL(state->message, RK_INVALID, "the arguments of %s are not closed", macro->title);
    span body = trimmed((span){macro->body, macro->body + strlen(macro->body)});
    return expand(state, body, &call, depth + 1);
}

static rk_status expand(expander *state, span text, const frame *within, int depth) {
    if (depth > DEEPEST)
        return RK_FAIL(state->message, RK_INVALID, "choices and macros nest more than %d deep", DEEPEST);
    for (const char *at = text.start; at < text.end;) {
        if (*at == '{') {
            RK_TRY(expand_choice(state, &at, text.end, within, depth));
        } else if (*at == '@') {
            RK_TRY(expand_macro(state, &at, text.end, within, depth));
        } else if (*at == '$' && within && at[1] >= '1' && at[1] < '1' + MOST_ARGUMENTS) {
            RK_TRY(expand(state, within->arguments[at[1] - '1'], within->caller, depth + 1));
            at += 2;
        } else if (state->length + 1 < LONGEST_EXPANSION) {
            state->text[state->length++] = *at++;
        } else {
            return RK_FAIL(state->message, RK_INVALID, "a pattern is longer than %d bytes",
                           LONGEST_EXPANSION);
        }
    }
    return RK_OK;
}

const char *rk_patterns_expand(const rk_patterns *patterns, rk_arena *arena, rk_choices *choices,
                               const char *body, rk_message *message) {
    char text[LONGEST_EXPANSION];
    expander state = {.patterns = patterns, .choices = choices, .text = text, .message = message};
    if (expand(&state, (span){body, body + strlen(body)}, NULL, 0) != RK_OK)
        return NULL;
    text[state.length] = '\0';
    return rk_arena_string(arena, text);
}
