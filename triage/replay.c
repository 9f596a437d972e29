#include "triage/replay.h"

#include "harnesses/translation.h"
#include "host/text/pattern.h"
#include "triage/signature/verdict.h"
#include "triage/workload.h"

#include <string.h>

static void read_answer(rk_replayed *replayed) {
    static const char *const statuses[] = {[RK_OK] = "ok",
                                           [RK_INVALID] = "rejected",
                                           [RK_UNSUPPORTED] = "unsupported",
                                           [RK_OVER_BUDGET] = "over-budget",
                                           [RK_NO_MEMORY] = "over-budget"};
    const rk_run *run = &replayed->run;
    replayed->status = statuses[run->status];
    replayed->summary = run->message ? run->message : "";
    if (run->second_silent) {
        replayed->status = "unsupported";
        replayed->summary = "the second target gave no result to compare with";
    }
    if (!run->wrong.kind)
        return;
    replayed->status = "finding";
    replayed->kind = run->wrong.kind;
    replayed->signature = run->wrong.signature;
    replayed->summary = run->wrong.summary;
}

/* Whether the process died only for want of memory that the case may well ask for, which maintainers do not
 * take for a bug. An abort is how a library gives up. But no address space could hold a negative size that
 * has wrapped, so to ask for that on behalf of a small case is a missing check. */
static bool ran_out_of_memory(const rk_verdict *verdict, const rk_case *item) {
    static const guint64 address_space = (guint64)1 << 47;
    if (verdict->kind == RK_MEMORY)
        return false;
    if (verdict->after_refusal && verdict->refused < address_space && verdict->kind == RK_ABORT)
        return true;
    return (verdict->after_refusal ||
            rk_pattern_matches("^uncaught exception .*std::(bad_alloc|bad_array_new_length|length_error)$",
                               verdict->signature)) &&
           rk_case_is_huge_work(item);
}

static void read_death(rk_arena *arena, const rk_case *item, rk_replayed *replayed) {
    const rk_run *run = &replayed->run;
    item = run->oracles_call ? run->oracles_call : item;
    g_autoptr(rk_verdict) verdict =
        rk_verdict_read(run->log, run->wait_status, rk_via_of(item) ? rk_via_of(item) : item->op);
    if (!verdict) {
        replayed->status = "unsupported";
        replayed->summary = "the process was stopped or chose to exit, and reported no fault";
        replayed->log = run->log;
        return;
    }
    replayed->log = rk_arena_string(arena, verdict->log);
    if (run->died_in == RK_IN_ORACLE) {
        g_autofree char *why = g_strdup_printf(
            "the library returned, and then Rankle died while judging the result: %s", verdict->summary);
        replayed->status = "unsupported";
        replayed->summary = rk_arena_string(arena, why);
        return;
    }
    if (verdict->kind == RK_HANG && rk_case_may_run_long(item)) {
        replayed->status = "over-budget";
        replayed->summary = "it ran out of time, and its sizes or values may well ask for that much work";
        return;
    }
    if (ran_out_of_memory(verdict, item)) {
        replayed->status = "over-budget";
        replayed->summary = "it died for want of memory, and its sizes or values may well ask for that much";
        return;
    }
    replayed->status = "finding";
    replayed->kind = verdict->kind;
    replayed->signature = rk_arena_string(arena, verdict->signature);
    replayed->summary = rk_arena_string(arena, verdict->summary);
    replayed->site = verdict->site ? rk_arena_string(arena, verdict->site) : NULL;
    replayed->access = verdict->access;
    replayed->needs_checker = verdict->needs_checker;
    replayed->after_refusal = verdict->after_refusal;
    replayed->needs_trace = verdict->needs_trace;
}

bool rk_is_null_access(const rk_replayed *replayed) {
    return replayed->kind == RK_CRASH &&
           rk_pattern_matches(" address 0x0*[0-9a-f]{1,3}\\b", replayed->summary);
}

bool rk_replay_once(rk_worker *worker, rk_arena *arena, const rk_case *item, const rk_run_options *options,
                    rk_replayed *replayed, GError **error) {
    *replayed = (rk_replayed){.log = ""};
    gint64 start = g_get_monotonic_time();
    if (!rk_worker_run(worker, arena, item, options, &replayed->run, error))
        return false;
    replayed->milliseconds = (unsigned)((g_get_monotonic_time() - start) / 1000);
    if (replayed->run.died)
        read_death(arena, item, replayed);
    else
        read_answer(replayed);
    return true;
}

/* Tracing steps through each write to a watched page, which may go on for minutes in a kernel that
 * accumulates there. */
static unsigned limit_of_trace(const rk_run_options *options, const rk_replayed *untraced) {
    enum { SLOWDOWN = 4, STEPPING_MILLISECONDS = 3000 };
    return MIN(SLOWDOWN * options->milliseconds, SLOWDOWN * untraced->milliseconds + STEPPING_MILLISECONDS);
}

/* A read that only the poison shows takes the signature of the instruction that makes it, so that it is one
 * finding with the longer reads that reach a guard page. Stored findings of a library's own operators have
 * the poison's signature, which their IDs come from. */
static bool name_stray_read(rk_worker *worker, rk_arena *arena, const rk_case *item,
                            const rk_run_options *options, rk_replayed *replayed, GError **error) {
    rk_run_options tracing = *options;
    tracing.trace = tracing.trace_reads = true;
    tracing.oracles = 0;
    tracing.milliseconds = limit_of_trace(options, replayed);
    rk_replayed traced;
    if (!rk_replay_once(worker, arena, item, &tracing, &traced, error))
        return false;
    if (traced.kind == RK_OUT_OF_BOUNDS) {
        traced.run = replayed->run;
        *replayed = traced;
    }
    return true;
}

bool rk_replay_trace(rk_worker *worker, rk_arena *arena, const rk_case *item, const rk_run_options *options,
                     rk_replayed *replayed, GError **error) {
    if (replayed->run.wrong.kind == RK_OUT_OF_BOUNDS && rk_worker_target(worker)->loaded)
        return name_stray_read(worker, arena, item, options, replayed, error);
    if (!replayed->needs_trace || options->trace)
        return true;
    rk_run_options tracing = *options;
    tracing.trace = true;
    tracing.milliseconds = limit_of_trace(options, replayed);
    rk_replayed traced;
    if (!rk_replay_once(worker, arena, item, &tracing, &traced, error))
        return false;
    if (traced.run.died && traced.kind && traced.kind != RK_HANG)
        *replayed = traced;
    return true;
}

bool rk_replay(rk_worker *worker, rk_arena *arena, const rk_case *item, const rk_run_options *options,
               rk_replayed *replayed, GError **error) {
    return rk_replay_once(worker, arena, item, options, replayed, error) &&
           rk_replay_trace(worker, arena, item, options, replayed, error);
}
