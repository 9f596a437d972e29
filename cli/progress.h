/* A campaign's progress on standard error: a live table on a terminal, and plain lines elsewhere. */
#ifndef RK_CLI_PROGRESS_H
#define RK_CLI_PROGRESS_H

#include "campaign/campaign.h"

typedef struct rk_progress {
    bool live;
    int lines; /* of the table that is on the screen */
    double shown_at;
    uint64_t shown_cases;
} rk_progress;

rk_progress rk_progress_start(void);
/* A campaign's `show`, for an rk_progress. It prints the news, and the figures when they are due. */
void rk_progress_show(void *progress, rk_campaign *campaign, size_t findings, bool last);

#endif
