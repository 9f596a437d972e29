/* Why a case is handed to triage. */
#ifndef RK_TRIAGE_EVENT_H
#define RK_TRIAGE_EVENT_H

typedef enum rk_event {
    RK_EVENT_GIVEN,    /* the user gave it */
    RK_EVENT_DIED,     /* a fuzzing process died in it, under a small cap */
    RK_EVENT_STARVED,  /* the same, after that cap had refused it memory */
    RK_EVENT_SLOW,     /* it ran past fuzzing's short time limit */
    RK_EVENT_DEFERRED, /* it was slow, and there is now time for it */
    RK_EVENT_WRONG,    /* an oracle objected */
    RK_EVENT_LARGE,    /* it died or was wrong, and is one of the large cases, which are never hangs */
    RK_EVENT_PASSED,   /* a condition said to skip it, but it was let through and did not fail */
} rk_event;

#endif
