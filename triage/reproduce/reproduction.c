#include "triage/reproduce/reproduction.h"

#include "harnesses/oracles/admission.h"
#include "host/confined.h"
#include "host/text/pattern.h"
#include "probes/report.h"
#include "triage/signature/verdict.h"

#include <string.h>
#include <sys/wait.h>

enum {
    USUAL_MILLISECONDS = 10000,
    START_MILLISECONDS = 1000, /* a script's own work, on top of the operator's */
    POISON_RUNS = 4,
};
/* Just under the least that loading must ask for to be a fault. */
#define LOADING_CAP ((size_t)127 << 20)

typedef struct check {
    rk_runner *runner;
    const rk_finding *finding;
    const char *name;
    rk_launch launch;
    rk_ending ending;
    GError *error;
} check;

static bool is_kind(const check *self, rk_kind kind) {
    return self->finding->kind == kind;
}

static bool is_by_poison(const check *self) {
    return self->finding->oracle && (is_kind(self, RK_UNINITIALIZED) || is_kind(self, RK_OUT_OF_BOUNDS));
}

static bool run(check *self) {
    return !self->error && rk_runner_try(self->runner, &self->launch, &self->ending, &self->error);
}

static rk_verdict *verdict_of(const check *self) {
    return rk_verdict_read(self->ending.output, self->ending.wait_status, self->finding->op);
}

/* A script that loads a model says when it has done so. */
static bool was_refused_while_loading(const char *output) {
    const char *refusal = strstr(output, RK_REPORT_REFUSAL), *loaded = strstr(output, "after loading");
    return refusal && (!loaded || refusal < loaded);
}

static bool failed_alike(const check *self) {
    const rk_ending *ending = &self->ending;
    if (is_kind(self, RK_HANG))
        return ending->timed_out;
    if (is_kind(self, RK_WRONG_RESULT))
        return ending->wait_status == W_EXITCODE(1, 0) &&
               rk_pattern_matches("(?m)^wrong result", ending->output);
    if (is_kind(self, RK_INTERNAL_ERROR)) {
        const char *rejection = strstr(ending->output, "rejected:");
        return rejection && rk_repeats_admission(self->finding->signature, rejection);
    }
    if (is_kind(self, RK_MEMORY) && was_refused_while_loading(ending->output))
        return true;
    g_autoptr(rk_verdict) verdict = verdict_of(self);
    return verdict && rk_is_same_fault(self->finding->signature, verdict->signature);
}

/* Counts each line of a run's output, and the whole, in a table from text to its count in each run. */
static void tally_lines(GHashTable *tallies, const char *output, unsigned turn) {
    g_autofree char *whole = rk_pattern_replace("(?m)^peak memory.*", output, "");
    g_auto(GStrv) lines = g_strsplit_set(whole, "\r\n", -1);
    for (size_t i = 0, count = g_strv_length(lines); i <= count; i++) {
        const char *text = i < count ? lines[i] : whole;
        if (!g_hash_table_contains(tallies, text))
            g_hash_table_insert(tallies, g_strdup(text), g_new0(unsigned, POISON_RUNS));
        ((unsigned *)g_hash_table_lookup(tallies, text))[turn]++;
    }
}

static gboolean comes_with_one_poison(G_GNUC_UNUSED void *text, void *tally, G_GNUC_UNUSED void *unused) {
    const unsigned *counts = tally;
    return counts[0] == counts[2] && counts[1] == counts[3] && counts[0] != counts[1];
}

/* Two poisons take turns. That tells results that follow them from lines that never repeat, or that change
 * with the time, such as a warning with a timestamp. */
static bool follows_poison(check *self) {
    g_autoptr(GHashTable) tallies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    self->launch.checker = true;
    for (unsigned turn = 0; turn < POISON_RUNS; turn++) {
        self->launch.poison = 2 - turn % 2;
        if (!run(self) || self->ending.wait_status != 0)
            return false;
        tally_lines(tallies, self->ending.output, turn);
    }
    return g_hash_table_find(tallies, comes_with_one_poison, NULL) != NULL;
}

/* A script's arrays may have no slack, and then the read that reached it in a worker meets the guard page. */
static bool hit_guard_page(const check *self) {
    if (self->error || !is_kind(self, RK_OUT_OF_BOUNDS))
        return false;
    g_autoptr(rk_verdict) verdict = verdict_of(self);
    return verdict && verdict->kind == RK_OUT_OF_BOUNDS;
}

static bool fails_within(check *self, bool checker, unsigned attempts) {
    self->launch.checker = checker;
    for (unsigned i = 0; i < attempts; i++) {
        self->launch.poison = checker ? i % 2 : 0;
        if (run(self) && failed_alike(self))
            return true;
    }
    self->launch.poison = 0;
    return false;
}

/* Leaves `launch` and `ending` as those of the plainest run that failed. */
static bool fails(check *self) {
    unsigned attempts = rk_finding_attempts(self->finding);
    if (is_by_poison(self))
        return follows_poison(self) || hit_guard_page(self);
    if (rk_runner_target(self->runner)->sanitized)
        return fails_within(self, true, attempts + !is_kind(self, RK_HANG));
    if (is_kind(self, RK_HANG))
        return fails_within(self, false, 1);
    /* Whether an overrun brings down a process with no checker depends on what lies next to the block. */
    bool by_luck = is_kind(self, RK_OUT_OF_BOUNDS) || is_kind(self, RK_USE_AFTER_FREE);
    if (!by_luck && !self->launch.shows_cap && fails_within(self, false, attempts))
        return true;
    return fails_within(self, true, attempts + 1);
}

static char *what_happened(const check *self) {
    const rk_ending *ending = &self->ending;
    g_autoptr(rk_verdict) verdict = verdict_of(self);
    g_auto(GStrv) rejection = rk_pattern_groups("(?m)^rejected: *(.{0,200})", ending->output);
    g_autofree char *last = rk_last_line(ending->output);
    if (ending->timed_out)
        return g_strdup_printf("did not end within %u ms", self->launch.milliseconds);
    if (verdict)
        return g_strdup_printf("failed in another way: %s", verdict->signature);
    if (ending->wait_status != 0)
        return g_strdup_printf("stopped with an error of its own: %s", last);
    if (rejection)
        return g_strdup_printf("was cleanly rejected: %s", rejection[1]);
    return g_strdup(is_by_poison(self) ? "printed results that do not follow the poison" : "did not fail");
}

/* Nothing is ever mapped near a null pointer, or at an address that the processor calls wild. */
static bool is_stray_access(const rk_finding *finding) {
    return finding->summary && rk_pattern_matches("at address 0x[0-9a-f]{5}", finding->summary);
}

static const char *how_it_fails(check *self, bool *needs_checker) {
    bool sanitized = rk_runner_target(self->runner)->sanitized;
    *needs_checker = self->launch.checker && !sanitized;
    if (is_by_poison(self) && hit_guard_page(self))
        return "is stopped by the checker at an access outside a block";
    if (is_by_poison(self))
        return sanitized ? "prints other results when malloc_fill_byte changes"
                         : "prints other results when RANKLE_POISON changes what fresh memory holds";
    if (sanitized) {
        *needs_checker = self->finding->needs_checker;
        return "fails the same way, built with AddressSanitizer and UBSan";
    }
    if (is_kind(self, RK_INTERNAL_ERROR))
        return "is refused with the same internal error";
    if (is_kind(self, RK_MEMORY))
        return "asks for the memory, which the guard allocator's cap refuses; with no cap it takes it";
    if (self->launch.shows_cap)
        return "fails the same way once the guard allocator's cap has refused an allocation";
    if (!self->launch.checker && is_stray_access(self->finding))
        return "fails the same way, with no checker, but need not always: memory may be mapped at that "
               "address";
    if (!self->launch.checker)
        return "fails the same way, with no checker";
    if (!fails_within(self, false, 1))
        return "fails the same way under the guard allocator, and shows nothing without a checker";
    *needs_checker = false;
    return "fails the same way under the guard allocator; with no checker it crashed too, but need not "
           "always";
}

void rk_reproduction_check(rk_runner *runner, const rk_finding *finding, const rk_evidence *evidence,
                           GHashTable *files, rk_reproduction *reproduction) {
    check self = {runner, finding, .name = rk_reproducer_name(files)};
    unsigned limit = evidence->milliseconds ? evidence->milliseconds : USUAL_MILLISECONDS;
    self.launch.milliseconds = limit + (is_kind(&self, RK_HANG) ? START_MILLISECONDS : USUAL_MILLISECONDS);
    self.launch.cap = evidence->cap ? evidence->cap : RK_REPLAY_CAP;
    self.launch.shows_cap = finding->after_refusal || is_kind(&self, RK_MEMORY);
    if (is_kind(&self, RK_MEMORY) && !rk_runner_target(runner)->sanitized)
        self.launch.cap = MIN(self.launch.cap, LOADING_CAP);

    reproduction->reproduced = rk_runner_prepare(runner, files, &self.error) && fails(&self);
    if (self.name)
        reproduction->command = rk_runner_commands(runner, &self.launch);
    if (reproduction->reproduced) {
        reproduction->output = g_strdup(self.ending.output);
        reproduction->note = g_strdup_printf("%s was run, and %s.", self.name,
                                             how_it_fails(&self, &reproduction->needs_checker));
    } else if (self.error) {
        reproduction->note = g_strdup_printf("The reproducer could not be run: %s.", self.error->message);
    } else {
        g_autofree char *outcome = what_happened(&self);
        reproduction->note = g_strdup_printf("%s was run, but %s.", self.name, outcome);
    }
    rk_ending_clear(&self.ending);
    g_clear_error(&self.error);
}

void rk_reproduction_clear(rk_reproduction *reproduction) {
    g_free(reproduction->note);
    g_free(reproduction->command.exact);
    g_free(reproduction->command.portable);
    g_free(reproduction->output);
}
