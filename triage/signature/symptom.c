#include "triage/signature/symptom.h"

#include "host/text/pattern.h"
#include "probes/report.h"
#include "triage/signature/rules.h"

#include <signal.h>
#include <string.h>

/* A pattern's first group is the symptom's words; its second, if any, is the source of the detail. */
typedef struct rule {
    const char *pattern;
    rk_kind kind;
    const char *title;
    unsigned flags;
    char *(*detail)(const char *text);
} rule;

/* Free text, up to the first thing in it that may come from the input. */
static char *fixed_words(const char *text) {
    return rk_pattern_replace("(?i)[\\s,(=-]*(\\b(\\d|DT_|(u?int|b?float|complex)\\d*\\b|half|double|bool)|"
                              "[:\\[{'\"]).*",
                              text, "");
}

/* The expression that starts the text: it ends at a space that has no operator on either side. */
static char *condition(const char *text) {
    static const char operators[] = "<>=!&|+-*/%?";
    const char *at = text;
    for (int depth = 0; *at; at++) {
        depth += (*at == '(') - (*at == ')');
        if (depth <= 0 && *at == ' ' && at > text && !strchr(operators, at[-1]) && !strchr(operators, at[1]))
            break;
    }
    return g_strndup(text, (size_t)(at - text));
}

#define OURS "^" RK_REPORT_FAULT
#define SANITIZER "^==\\d+== ?(?:ERROR|WARNING): \\w+Sanitizer: "
#define UNDEFINED "^\\S.*: runtime error: "
#define CHECKER RK_SYMPTOM_CHECKER
#define ELSEWHERE RK_SYMPTOM_ELSEWHERE

/* One bad index lands in a redzone, a freed block or no mapping at all, as its value has it. So all of those
 * share a title, and differ only in kind. */
static const char bad_access[] = "invalid access";

/* The first rule that matches holds. */
static const rule reports[] = {
    {OURS "out-of-bounds: (" RK_REPORT_CANARY ".*)", RK_OUT_OF_BOUNDS, bad_access,
     CHECKER | ELSEWHERE | RK_SYMPTOM_CANARY, NULL},
    {OURS "out-of-bounds: (.*)", RK_OUT_OF_BOUNDS, bad_access, CHECKER, NULL},
    {OURS "use-after-free: (second free.*)", RK_USE_AFTER_FREE, "double free", CHECKER, NULL},
    {OURS "use-after-free: (.*)", RK_USE_AFTER_FREE, bad_access, CHECKER, NULL},
    {OURS "crash: (.*" RK_REPORT_OVERFLOW ")", RK_CRASH, "stack overflow", ELSEWHERE, NULL},
    {OURS "crash: (SIG(?:SEGV|BUS).*)", RK_CRASH, bad_access, 0, NULL},
    {OURS "crash: (SIGFPE.*)", RK_CRASH, "arithmetic fault", 0, NULL},
    {OURS "crash: (free .*)", RK_CRASH, "invalid free", 0, NULL},
    {OURS "crash: (.*)", RK_CRASH, "illegal instruction", 0, NULL},
    {OURS "abort: (.*)", RK_ABORT, "abort", 0, NULL},
    {OURS "hang: (.*)", RK_HANG, "hang", ELSEWHERE, NULL},
    {OURS "memory: (.*)", RK_MEMORY, "excessive allocation", 0, NULL},

    {SANITIZER "(stack-overflow)", RK_CRASH, "stack overflow", ELSEWHERE, NULL},
    {SANITIZER "((?:heap|stack)-use-after-\\w+)", RK_USE_AFTER_FREE, bad_access, CHECKER, NULL},
    {SANITIZER "(attempting double-free)", RK_USE_AFTER_FREE, "double free", CHECKER, NULL},
    {SANITIZER "(attempting free on address|alloc-dealloc-mismatch|new-delete-type-mismatch)", RK_CRASH,
     "invalid free", CHECKER, NULL},
    {SANITIZER
     "(requested allocation size \\w+|allocator is out of memory|out of memory|\\w+ parameters overflow)",
     RK_MEMORY, "excessive allocation", 0, NULL},
    {SANITIZER
     "([-\\w]+-(?:overflow|underflow|param-overlap)|negative-size-param|use-after-poison|unknown-crash)",
     RK_OUT_OF_BOUNDS, bad_access, CHECKER, NULL},
    {SANITIZER "((?:SEGV|BUS)\\b(?: on unknown address \\w+)?)", RK_CRASH, bad_access, 0, NULL},
    {SANITIZER "(FPE)\\b", RK_CRASH, "arithmetic fault", 0, NULL},
    {SANITIZER "(ILL|TRAP)\\b", RK_CRASH, "illegal instruction", 0, NULL},
    {SANITIZER "(ABRT)\\b", RK_ABORT, "abort", 0, NULL},
    {SANITIZER "(detected memory leaks)", RK_LEAK, "leak", CHECKER, NULL},
    {SANITIZER "(use-of-uninitialized-value)", RK_UNINITIALIZED, "uninitialized value", CHECKER, NULL},
    {"^==\\d+==ERROR: AddressSanitizer: ((.*))", RK_UNDEFINED_BEHAVIOR, "undefined behavior", CHECKER,
     fixed_words},

    {UNDEFINED
     "((?:pointer index expression|(?:addition|subtraction) of unsigned offset|index \\S+ out of bounds|"
     "(?:load of|store to|member access within) (?:null pointer|address)|applying non-zero offset).*)",
     RK_UNDEFINED_BEHAVIOR, bad_access, CHECKER, NULL},
    {UNDEFINED "(division (?:by zero|of ).*)", RK_UNDEFINED_BEHAVIOR, "arithmetic fault", CHECKER, NULL},
    {UNDEFINED "(.* is outside the range of representable values.*)", RK_UNDEFINED_BEHAVIOR,
     "out-of-range conversion", CHECKER, NULL},
    {UNDEFINED "((.*))", RK_UNDEFINED_BEHAVIOR, "undefined behavior", CHECKER, fixed_words},

    {"^==\\d+== ?ERROR: libFuzzer: (timeout.*)", RK_HANG, "hang", ELSEWHERE, NULL},
    {"^==\\d+== ?ERROR: libFuzzer: (out-of-memory.*)", RK_MEMORY, "excessive allocation", 0, NULL},
    {"^==\\d+== ?ERROR: libFuzzer: (deadly signal)", RK_ABORT, "abort", 0, NULL},
};

static const rule last_words[] = {
    {": (Assertion [`'](.*)' failed)\\.$", RK_ABORT, "failed check", 0, g_strdup},
    {"^\\S+:\\d+: (\\w*ASSERT\\w*\\((.*)\\) failed)", RK_ABORT, "failed check", 0, g_strdup},
    {"^(terminate called after throwing an instance of '([^'<]*).*)", RK_ABORT, "uncaught exception", 0,
     g_strdup},
    {"^(terminate called without.*|pure virtual method called)", RK_ABORT, "abort", 0, NULL},
    {"^\\*\\*\\* ((?:stack smashing|buffer overflow) detected)", RK_OUT_OF_BOUNDS, bad_access, 0, NULL},
    {"^(free\\(\\): double free detected.*)", RK_USE_AFTER_FREE, "double free", 0, NULL},
    {"^((?:free|malloc|realloc|munmap_chunk|malloc_consolidate)\\(\\): .*|double free or corruption.*|"
     "corrupted (?:size|double-linked).*|Fatal glibc error: malloc.*)",
     RK_CRASH, "corrupt heap", ELSEWHERE, NULL},
};

static rk_symptom *first_match(const rule *rules, size_t count, const char *line) {
    for (const rule *at = rules; at < rules + count; at++) {
        g_auto(GStrv) groups = rk_pattern_groups(at->pattern, line);
        if (!groups)
            continue;
        rk_symptom symptom = {at->kind, at->title, at->detail ? at->detail(groups[2]) : NULL,
                              g_strchomp(g_strdup(groups[1])), at->flags};
        return g_memdup2(&symptom, sizeof symptom);
    }
    return NULL;
}

rk_symptom *rk_symptom_of_report(const char *line) {
    bool possible = g_str_has_prefix(line, "==") || strstr(line, "runtime error");
    return possible ? first_match(reports, G_N_ELEMENTS(reports), line) : NULL;
}

static rk_symptom *of_fatal_text(const char *text) {
    g_auto(GStrv) check = rk_pattern_groups(rk_rule_pattern(RK_RULE_FAILED_CHECK), text);
    rk_symptom symptom = {RK_ABORT, check ? "failed check" : "fatal error",
                          check ? condition(check[1]) : fixed_words(text), g_strchomp(g_strdup(text)), 0};
    return g_memdup2(&symptom, sizeof symptom);
}

rk_symptom *rk_symptom_of_last_words(const char *line) {
    g_auto(GStrv) fatal = rk_pattern_groups(rk_rule_pattern(RK_RULE_FATAL_LINE), line);
    if (fatal)
        return of_fatal_text(fatal[1]);
    rule thrown = {rk_rule_pattern(RK_RULE_THROWN_ASSERT), RK_ABORT, "failed check", 0, g_strdup};
    rk_symptom *symptom = first_match(&thrown, 1, line);
    return symptom ? symptom : first_match(last_words, G_N_ELEMENTS(last_words), line);
}

rk_symptom *rk_symptom_of_signal(int number) {
    if (number != SIGSEGV && number != SIGBUS && number != SIGFPE && number != SIGILL && number != SIGTRAP &&
        number != SIGABRT)
        return NULL;
    g_autofree char *line = g_strdup_printf(RK_REPORT_FAULT "%s: SIG%s",
                                            number == SIGABRT ? "abort" : "crash", sigabbrev_np(number));
    return rk_symptom_of_report(line);
}

void rk_symptom_free(rk_symptom *symptom) {
    if (!symptom)
        return;
    g_free(symptom->detail);
    g_free(symptom->words);
    g_free(symptom);
}
