/* Keeps the generator from repeating what costs much and teaches nothing: a crash, or a known wrong result.
 */
#ifndef RK_HARNESSES_GRAPHS_CAUTION_H
#define RK_HARNESSES_GRAPHS_CAUTION_H

#include <stdbool.h>
#include <stdint.h>

/* Starts zeroed, and outlives the processes that use it. A key is a hash of how a call or graph was made. */
typedef struct rk_caution {
    uint64_t in_hand; /* the key of what the library is running, or 0 */
    unsigned cost;    /* to note for that key, should the library die */
    struct {
        uint32_t failures, rest;
    } keys[1 << 14];
} rk_caution;

/* False while the key is resting, which each question shortens. */
bool rk_caution_admits(rk_caution *caution, uint64_t key);
/* Makes the key rest for `cost` questions, times the square of its failures so far. */
void rk_caution_note(rk_caution *caution, uint64_t key, unsigned cost);

#endif
