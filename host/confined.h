/* Programs that run in the sandbox, and die with the thread that started them. */
#ifndef RK_HOST_CONFINED_H
#define RK_HOST_CONFINED_H

#include <gio/gio.h>
#include <stdbool.h>

/* A program that waits has this many times its processor time. */
enum { RK_PATIENCE = 20, RK_LONGEST_OUTPUT = 4 << 20 };

typedef struct rk_confinement {
    const char *folder;    /* the only one that it may write to; also its working and temporary folder */
    const char *output;    /* the file for standard error, and for standard output unless `piped` */
    bool piped;            /* standard input and output are pipes */
    unsigned milliseconds; /* of processor time, after which SIGPROF or SIGALRM ends it; 0 for no limit */
    size_t memory;         /* bytes of data, for a program with no checker to cap them; 0 for no limit */
} rk_confinement;

/* `settings` are NAME=VALUE, added to Rankle's own environment. */
GSubprocess *rk_confined_start(char **arguments, char **settings, const rk_confinement *confinement,
                               GError **error);
/* Starts it, and waits for it. */
bool rk_confined_run(char **arguments, char **settings, const rk_confinement *confinement, int *wait_status,
                     GError **error);
/* The end of an output file, as a new UTF-8 string; empty if there is none. */
char *rk_confined_output(const char *path);
/* Its last line that has anything in it, as a new string. */
char *rk_last_line(const char *output);

#endif
