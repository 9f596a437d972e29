#include "cli/progress.h"

#include "host/text/messages.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { MOST_ROWS = 16 };

rk_progress rk_progress_start(void) {
    return (rk_progress){.live = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0};
}

static double accepted_percent(const rk_counts *counts) {
    return counts->cases ? 100.0 * (double)counts->accepted / (double)counts->cases : 0;
}

/* A line that wrapped would spoil the count of lines to erase, so each is cut to the terminal's width. */
G_GNUC_PRINTF(2, 3) static void print_row(rk_progress *progress, const char *format, ...) {
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(stderr, "%.*s\n", size.ws_col > 1 ? size.ws_col - 1 : 79, text);
    progress->lines++;
}

static void print_jobs(rk_progress *progress, const rk_campaign *campaign) {
    print_row(progress, "job  %-32s %12s %9s %8s %9s", "operator", "cases", "accepted", "blocks", "findings");
    for (const rk_job *job = campaign->jobs; job < campaign->jobs + MIN(campaign->schedule.jobs, MOST_ROWS);
         job++) {
        if (!job->slot || !job->board) {
            print_row(progress, "%3u  %s", job->index + 1,
                      job->board || job->done ? "" : "(loading the library)");
            continue;
        }
        rk_counts counts = job->slot->figures.counts, shown = job->board->counts;
        rk_counts_add(&counts, &shown, &job->booked);
        g_autofree char *name = g_strconcat(job->triaging ? "(triage) " : "", job->slot->name, NULL);
        print_row(progress, "%3u  %-32.32s %12" PRIu64 " %8.0f%% %8" PRIu64 " %9zu", job->index + 1, name,
                  counts.cases, accepted_percent(&counts), counts.blocks, job->slot->findings);
    }
}

void rk_progress_show(void *display, rk_campaign *campaign, size_t findings, bool last) {
    rk_progress *progress = display;
    double now = rk_campaign_elapsed(campaign), since = now - progress->shown_at;
    bool due = !last && since >= (progress->live ? 0.5 : CLAMP(now / 10, 5, 60));
    if (progress->lines && (due || last || campaign->news.length)) {
        fprintf(stderr, "\033[%dA\033[J", progress->lines);
        progress->lines = 0;
    }
    for (char *news; (news = g_queue_pop_head(&campaign->news)); g_free(news)) {
        g_autofree char *line = rk_printable(news);
        fprintf(stderr, "%s\n", line);
    }
    if (!due)
        return;
    rk_counts counts = rk_campaign_counts(campaign);
    long left = (long)(MAX(campaign->options.seconds - now, 0) + 0.5);
    g_autofree char *time = campaign->options.seconds >= RK_ENDLESS
                                ? g_strdup_printf("%.0f s in", now)
                                : g_strdup_printf("%ld:%02ld left", left / 60, left % 60);
    g_autofree char *line =
        g_strdup_printf("%s | %.0f cases/s | %.0f%% accepted | %" PRIu64 " blocks | %zu finding%s", time,
                        (double)(counts.cases - progress->shown_cases) / since, accepted_percent(&counts),
                        counts.blocks, findings, findings == 1 ? "" : "s");
    progress->shown_at = now;
    progress->shown_cases = counts.cases;
    if (!progress->live) {
        fprintf(stderr, "%s\n", line);
        return;
    }
    print_row(progress, "%s", line);
    print_jobs(progress, campaign);
}
