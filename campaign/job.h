/* A job takes operators from the schedule, one turn at a time. */
#ifndef RK_CAMPAIGN_JOB_H
#define RK_CAMPAIGN_JOB_H

/* The thread of an rk_job. */
void *rk_job_main(void *job);

#endif
