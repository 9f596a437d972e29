#include "triage/signature/verdict.h"

#include "host/text/pattern.h"
#include "probes/report.h"
#include "triage/signature/frames.h"
#include "triage/signature/rules.h"
#include "triage/signature/symptom.h"

#include <rankle/plugin.h>

#include <string.h>
#include <sys/wait.h>

enum { LONGEST_DETAIL = 120, LONGEST_WORDS = 240 };

/* What counts is the first report, its first stack, and what the library said before it. */
typedef struct reading {
    rk_symptom *report, *last_words;
    GPtrArray *stack;
    bool stack_ended;
    guint64 refused;
    char *class_of_calls;
    GString *log;
} reading;

static void read_frame(reading *state, rk_frame *frame) {
    rk_frame_print(frame, state->log);
    if (state->report && !state->stack_ended)
        g_ptr_array_add(state->stack, frame);
    else
        rk_frame_free(frame);
}

static void read_text(reading *state, const char *line) {
    g_string_append(state->log, line);
    state->stack_ended = state->stack->len > 0;
    if (state->report || (state->report = rk_symptom_of_report(line)))
        return;
    if (g_str_has_prefix(line, RK_CLASS_OF_CALLS) && !state->class_of_calls)
        state->class_of_calls = g_strdup(line + strlen(RK_CLASS_OF_CALLS));
    const char *refusal = strstr(line, RK_REPORT_REFUSAL " of ");
    if (refusal)
        state->refused = g_ascii_strtoull(refusal + strlen(RK_REPORT_REFUSAL " of "), NULL, 10);
    rk_symptom *words = rk_symptom_of_last_words(line);
    if (words) {
        rk_symptom_free(state->last_words);
        state->last_words = words;
    }
}

static void read_log(reading *state, const char *log) {
    g_autofree char *valid = g_utf8_make_valid(log, -1);
    g_autofree char *plain = rk_pattern_replace("\\x1b\\[[\\d;]*m|\\r", valid, "");
    for (char *rest = plain; rest;) {
        const char *line = strsep(&rest, "\n");
        rk_frame *frame = rk_frame_parse(line);
        if (frame)
            read_frame(state, frame);
        else
            read_text(state, line);
        if (rest)
            g_string_append_c(state->log, '\n');
    }
}

static char *one_line(const char *text, long longest) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *flat = rk_pattern_replace("[[:cntrl:]\\s]+", valid, " ");
    return g_strstrip(g_utf8_substring(flat, 0, MIN(longest, g_utf8_strlen(flat, -1))));
}

/* A class of calls and a step of loading have no site, since each is meant to be one finding. */
static rk_culprit culprit_of(const rk_symptom *symptom, const reading *state) {
    if (state->class_of_calls)
        return (rk_culprit){one_line(state->class_of_calls, LONGEST_DETAIL), NULL};
    char *step = symptom->kind == RK_MEMORY ? rk_frames_loading_step(state->stack) : NULL;
    return step || symptom->flags & RK_SYMPTOM_ELSEWHERE ? (rk_culprit){step, NULL}
                                                         : rk_frames_culprit(state->stack);
}

static const char *access_of(const rk_symptom *symptom, const char *log) {
    if (symptom->flags & RK_SYMPTOM_CANARY || g_str_has_prefix(symptom->words, "stack smashing"))
        return "write";
    if (!g_str_equal(symptom->title, "invalid access"))
        return NULL;
    g_auto(GStrv) own = rk_pattern_groups("\\b(read|write|load|store)\\b", symptom->words),
                  sanitizers =
                      own ? NULL : rk_pattern_groups("\\b(READ|WRITE) (?:of size|memory access)", log);
    const char *word = own ? own[1] : sanitizers ? sanitizers[1] : NULL;
    return !word ? NULL : strchr("wWs", *word) ? "write" : "read";
}

static rk_verdict *judge(const rk_symptom *symptom, const reading *state, const char *op) {
    rk_culprit culprit = culprit_of(symptom, state);
    g_autofree char *place = culprit.function ? culprit.function : one_line(op, LONGEST_DETAIL);
    g_autofree char *detail = one_line(symptom->detail ? symptom->detail : "", LONGEST_DETAIL);
    /* Out of its log, "write 0 bytes after a block" reads as a write of no bytes. */
    g_autofree char *plain =
        rk_pattern_replace("(?<=^read|^write) 0 bytes after", symptom->words, " just past the end of");
    g_autofree char *words = one_line(plain, LONGEST_WORDS);
    rk_verdict *verdict = g_new(rk_verdict, 1);
    *verdict = (rk_verdict){
        .kind = symptom->kind,
        .signature = g_strdup_printf("%s in %s%s%s", symptom->title, place, *detail ? ": " : "", detail),
        .summary = g_strdup_printf("%c%s in %s: %s%s", g_ascii_toupper(*symptom->title), symptom->title + 1,
                                   place, words, g_str_has_suffix(words, ".") ? "" : "."),
        .site = culprit.site,
        .access = access_of(symptom, state->log->str),
        .log = g_strdup(state->log->str),
        .needs_trace = symptom->flags & RK_SYMPTOM_CANARY,
        .needs_checker = symptom->flags & RK_SYMPTOM_CHECKER,
        .after_refusal = state->refused > 0,
        .refused = state->refused,
    };
    return verdict;
}

rk_verdict *rk_verdict_read(const char *log, int wait_status, const char *op) {
    if (WIFEXITED(wait_status) && WEXITSTATUS(wait_status) == 0)
        return NULL;
    reading state = {.stack = g_ptr_array_new_with_free_func(rk_frame_free), .log = g_string_new(NULL)};
    read_log(&state, log);
    if (!state.report && WIFSIGNALED(wait_status))
        state.report = rk_symptom_of_signal(WTERMSIG(wait_status));
    rk_verdict *verdict = NULL;
    if (state.report) {
        bool explained = state.last_words && state.report->kind == RK_ABORT;
        verdict = judge(explained ? state.last_words : state.report, &state, op);
    }
    rk_symptom_free(state.report);
    rk_symptom_free(state.last_words);
    g_ptr_array_unref(state.stack);
    g_free(state.class_of_calls);
    g_string_free(state.log, TRUE);
    return verdict;
}

void rk_verdict_free(rk_verdict *verdict) {
    if (!verdict)
        return;
    g_free(verdict->signature);
    g_free(verdict->summary);
    g_free(verdict->site);
    g_free(verdict->log);
    g_free(verdict);
}

char *rk_signature_today(const char *signature, const char *op) {
    g_auto(GStrv) parts = rk_pattern_groups("^(.*? in )(\\S+?)((?:: .*)?)$", signature);
    return parts && rk_pattern_matches(rk_rule_pattern(RK_RULE_REGISTRAR), parts[2])
               ? g_strconcat(parts[1], op, parts[3], NULL)
               : g_strdup(signature);
}
