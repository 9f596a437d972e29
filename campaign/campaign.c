#include "campaign/campaign.h"

#include "host/files/read.h"

#include <signal.h>
#include <unistd.h>

enum { POLL_MICROSECONDS = 20000, GRACE_SECONDS = 10 };

static volatile sig_atomic_t interrupted;

/* A second Ctrl-C does not wait; what was not triaged stays in the folder for the next run. */
static void on_interrupt(int number) {
    if (interrupted && number == SIGINT)
        _exit(128 + number);
    interrupted = 1;
}

double rk_campaign_elapsed(const rk_campaign *campaign) {
    return (double)(g_get_monotonic_time() - campaign->started) / G_USEC_PER_SEC;
}

static bool must_hurry(void *context) {
    const rk_campaign *campaign = context;
    return interrupted || rk_campaign_elapsed(campaign) > campaign->options.seconds + GRACE_SECONDS;
}

void rk_campaign_tell(rk_campaign *campaign, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_mutex_lock(&campaign->lock);
    g_queue_push_tail(&campaign->news, line);
    g_mutex_unlock(&campaign->lock);
}

rk_counts rk_campaign_counts(const rk_campaign *campaign) {
    rk_counts sum = {0};
    for (size_t i = 0; i < campaign->schedule.count; i++)
        rk_counts_add(&sum, &campaign->schedule.slots[i].figures.counts, NULL);
    for (const rk_job *job = campaign->jobs; job && job < campaign->jobs + campaign->schedule.jobs; job++)
        if (job->board) {
            rk_counts shown = job->board->counts;
            rk_counts_add(&sum, &shown, &job->booked);
        }
    return sum;
}

/* Under the lock. */
static void save_stats(rk_campaign *campaign, size_t findings) {
    rk_stats_mark(campaign->stats, campaign->key, findings);
    rk_stats_save(campaign->stats, campaign->folder->path, campaign->error ? NULL : &campaign->error);
}

static void watch(rk_campaign *campaign) {
    double saved = 0;
    for (bool running = true; running; g_usleep(running ? POLL_MICROSECONDS : 0)) {
        rk_tally tally = rk_triage_tally(campaign->triage);
        double now = rk_campaign_elapsed(campaign);
        g_mutex_lock(&campaign->lock);
        if (interrupted || campaign->error || now >= campaign->options.seconds)
            campaign->stopping = true;
        running = false;
        for (rk_job *job = campaign->jobs; job < campaign->jobs + campaign->schedule.jobs; job++) {
            running |= !job->done;
            if (job->board && campaign->stopping)
                job->board->stop = true;
        }
        if (!running || now - saved >= CLAMP(now / 10, 2, 30)) {
            save_stats(campaign, tally.findings);
            saved = now;
        }
        campaign->show(campaign->display, campaign, tally.findings, !running);
        g_mutex_unlock(&campaign->lock);
    }
}

static void run_jobs(rk_campaign *campaign) {
    g_autofree char *label = rk_folder_escape(campaign->options.triage.target->label);
    g_autofree rk_job *jobs = campaign->jobs = g_new0(rk_job, campaign->schedule.jobs);
    struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    for (unsigned i = 0; i < campaign->schedule.jobs; i++) {
        /* A resumed campaign must not repeat itself, so the seed moves on with the cases that are behind it.
         */
        uint64_t seed = rk_hash(campaign->options.seed, &i, sizeof i);
        for (size_t k = 0; k < campaign->schedule.count; k++)
            seed +=
                rk_stats_get(campaign->stats, campaign->key, campaign->schedule.slots[k].name).counts.cases;
        jobs[i] = (rk_job){.campaign = campaign,
                           .index = i,
                           .choices = rk_choices_of_seed(seed),
                           .folder = g_strdup_printf("%s/.work/%s/%u", campaign->folder->path, label, i)};
    }
    for (unsigned i = 0; i < campaign->schedule.jobs; i++)
        jobs[i].thread = g_thread_new("job", rk_job_main, &jobs[i]);
    watch(campaign);
    for (unsigned i = 0; i < campaign->schedule.jobs; i++) {
        g_thread_join(jobs[i].thread);
        g_free(jobs[i].folder);
    }
    campaign->jobs = NULL;
    g_autofree char *work = g_build_filename(campaign->folder->path, ".work", NULL),
                    *own = g_build_filename(work, label, NULL);
    if (!campaign->error)
        rk_remove_tree(own);
    rmdir(work);
}

/* One hang takes about three time limits to show, which a short campaign cannot spare. */
static double seconds_for_slow_cases(const rk_campaign *campaign) {
    double all = campaign->options.seconds * campaign->schedule.jobs;
    return all < 4 * (campaign->options.triage.milliseconds / 1000.0) ? 0 : all / 20;
}

bool rk_campaign_run(rk_campaign *campaign, GError **error) {
    g_autofree char *key = campaign->key =
        g_strconcat(campaign->folder->id, " ", campaign->options.triage.target->label, NULL);
    g_autoptr(rk_stats) stats = campaign->stats = rk_stats_load(campaign->folder->path, error);
    campaign->options.triage.folder = campaign->folder->path;
    campaign->options.triage.rations_slow = !campaign->options.runs;
    campaign->options.triage.slow_seconds = seconds_for_slow_cases(campaign);
    campaign->options.triage.hurry = must_hurry;
    campaign->options.triage.context = campaign;
    campaign->triage = stats ? rk_triage_open(&campaign->options.triage, error) : NULL;
    if (!campaign->triage)
        return false;
    for (rk_scheduled *slot = campaign->schedule.slots;
         slot < campaign->schedule.slots + campaign->schedule.count; slot++)
        slot->earlier_seconds = rk_stats_get(stats, key, slot->name).seconds;
    run_jobs(campaign);
    campaign->tally = rk_triage_tally(campaign->triage);
    rk_triage_close(campaign->triage);
    if (campaign->error)
        g_propagate_error(error, campaign->error);
    return !campaign->error;
}
