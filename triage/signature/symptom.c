#include "triage/signature/symptom.h"

#include "host/text/pattern.h"
#include "probes/report.h"

#include <signal.h>
#include <string.h>

/* A pattern's first group is the symptom's words; its second, if any, is the source of the detail. */
typedef struct rule {
    const char *pattern;
    const char *kind;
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
#define FATAL_LOG "^(?:[-\\d]+ [:.\\d]+: F|F\\d{4} [:.\\d]+ +\\d+|\\[libprotobuf FATAL) \\S+:\\d+\\] "
#define CHECKER RK_SYMPTOM_CHECKER
#define ELSEWHERE RK_SYMPTOM_ELSEWHERE

/* One bad index lands in a redzone, a freed block or no mapping at all, as its value has it. So all of those
 * share a title, and differ only in kind. */
static const char bad_access[] = "invalid access";

/* The first rule that matches holds. */
static const rule reports[] = {
    {OURS "out-of-bounds: (" RK_REPORT_CANARY ".*)", "out-of-bounds", bad_access,
     CHECKER | ELSEWHERE | RK_SYMPTOM_CANARY, NULL},
    {OURS "out-of-bounds: (.*)", "out-of-bounds", bad_access, CHECKER, NULL},
    {OURS "use-after-free: (second free.*)", "use-after-free", "double free", CHECKER, NULL},
    {OURS "use-after-free: (.*)", "use-after-free", bad_access, CHECKER, NULL},
    {OURS "crash: (.*" RK_REPORT_OVERFLOW ")", "crash", "stack overflow", ELSEWHERE, NULL},
    {OURS "crash: (SIG(?:SEGV|BUS).*)", "crash", bad_access, 0, NULL},
    {OURS "crash: (SIGFPE.*)", "crash", "arithmetic fault", 0, NULL},
    {OURS "crash: (free .*)", "crash", "invalid free", 0, NULL},
    {OURS "crash: (.*)", "crash", "illegal instruction", 0, NULL},
    {OURS "abort: (.*)", "abort", "abort", 0, NULL},
    {OURS "hang: (.*)", "hang", "hang", ELSEWHERE, NULL},
    {OURS "memory: (.*)", "memory", "excessive allocation", 0, NULL},

    {SANITIZER "(stack-overflow)", "crash", "stack overflow", ELSEWHERE, NULL},
    {SANITIZER "((?:heap|stack)-use-after-\\w+)", "use-after-free", bad_access, CHECKER, NULL},
    {SANITIZER "(attempting double-free)", "use-after-free", "double free", CHECKER, NULL},
    {SANITIZER "(attempting free on address|alloc-dealloc-mismatch|new-delete-type-mismatch)", "crash",
     "invalid free", CHECKER, NULL},
    {SANITIZER
     "(requested allocation size \\w+|allocator is out of memory|out of memory|\\w+ parameters overflow)",
     "memory", "excessive allocation", 0, NULL},
    {SANITIZER
     "([-\\w]+-(?:overflow|underflow|param-overlap)|negative-size-param|use-after-poison|unknown-crash)",
     "out-of-bounds", bad_access, CHECKER, NULL},
    {SANITIZER "((?:SEGV|BUS)\\b(?: on unknown address \\w+)?)", "crash", bad_access, 0, NULL},
    {SANITIZER "(FPE)\\b", "crash", "arithmetic fault", 0, NULL},
    {SANITIZER "(ILL|TRAP)\\b", "crash", "illegal instruction", 0, NULL},
    {SANITIZER "(ABRT)\\b", "abort", "abort", 0, NULL},
    {SANITIZER "(detected memory leaks)", "leak", "leak", CHECKER, NULL},
    {SANITIZER "(use-of-uninitialized-value)", "uninitialized", "uninitialized value", CHECKER, NULL},
    {"^==\\d+==ERROR: AddressSanitizer: ((.*))", "undefined-behavior", "undefined behavior", CHECKER,
     fixed_words},

    {UNDEFINED
     "((?:pointer index expression|(?:addition|subtraction) of unsigned offset|index \\S+ out of bounds|"
     "(?:load of|store to|member access within) (?:null pointer|address)|applying non-zero offset).*)",
     "undefined-behavior", bad_access, CHECKER, NULL},
    {UNDEFINED "(division (?:by zero|of ).*)", "undefined-behavior", "arithmetic fault", CHECKER, NULL},
    {UNDEFINED "(.* is outside the range of representable values.*)", "undefined-behavior",
     "out-of-range conversion", CHECKER, NULL},
    {UNDEFINED "((.*))", "undefined-behavior", "undefined behavior", CHECKER, fixed_words},

    {"^==\\d+== ?ERROR: libFuzzer: (timeout.*)", "hang", "hang", ELSEWHERE, NULL},
    {"^==\\d+== ?ERROR: libFuzzer: (out-of-memory.*)", "memory", "excessive allocation", 0, NULL},
    {"^==\\d+== ?ERROR: libFuzzer: (deadly signal)", "abort", "abort", 0, NULL},
};

static const rule last_words[] = {
    {FATAL_LOG "((?:(?:Check|CHECK) failed|Non-OK-status): (.*))", "abort", "failed check", 0, condition},
    {FATAL_LOG "((.*))", "abort", "fatal error", 0, fixed_words},
    {"^ +what\\(\\): +((.*?) ?INTERNAL ASSERT FAILED.*)", "abort", "failed check", 0, g_strdup},
    {": (Assertion [`'](.*)' failed)\\.$", "abort", "failed check", 0, g_strdup},
    {"^(terminate called after throwing an instance of '([^'<]*).*)", "abort", "uncaught exception", 0,
     g_strdup},
    {"^(terminate called without.*|pure virtual method called)", "abort", "abort", 0, NULL},
    {"^\\*\\*\\* ((?:stack smashing|buffer overflow) detected)", "out-of-bounds", bad_access, 0, NULL},
    {"^(free\\(\\): double free detected.*)", "use-after-free", "double free", 0, NULL},
    {"^((?:free|malloc|realloc|munmap_chunk|malloc_consolidate)\\(\\): .*|double free or corruption.*|"
     "corrupted (?:size|double-linked).*|Fatal glibc error: malloc.*)",
     "crash", "corrupt heap", ELSEWHERE, NULL},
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

rk_symptom *rk_symptom_of_last_words(const char *line) {
    return first_match(last_words, G_N_ELEMENTS(last_words), line);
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
