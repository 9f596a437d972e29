/* The passes that a graph's reproducer turns off, to show the right result beside the wrong one. The
 * plug-in's repro.py has a line "WORKAROUND = []". Where that list is not empty, it runs the graph without
 * those passes, and then prints "the workaround holds" or "the workaround does not hold" on a line. */
#ifndef RK_TRIAGE_GRAPHS_WORKAROUND_H
#define RK_TRIAGE_GRAPHS_WORKAROUND_H

#include "triage/reproduce/runner.h"

/* Fills that list with a finding's passes, if the reproducer has one. */
void rk_workaround_write(GHashTable *files, GTree *passes);
/* Runs the reproducer without those passes, whose names end in NULL. Unless it `needs_result`, it is enough
 * that the process lives. */
bool rk_workaround_holds(rk_runner *runner, GHashTable *files, const char *const *passes,
                         const rk_run_options *limits, bool needs_result);

#endif
