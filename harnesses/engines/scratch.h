/* The temporary folder of the library under test. */
#ifndef RK_HARNESSES_SCRATCH_H
#define RK_HARNESSES_SCRATCH_H

/* Makes a folder inside the one that RANKLE_SCRATCH names, which the command removes when it stops the
 * worker, and points TMPDIR at it. NULL on failure. */
const char *rk_scratch_open(void);
/* What is in the folder now will survive every sweep. */
void rk_scratch_keep(void);
/* Removes what children have left, so that it neither piles up nor changes what the next one does. */
void rk_scratch_sweep(void);

#endif
