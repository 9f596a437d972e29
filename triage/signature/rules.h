/* The regular expressions by which stacks and logs are read: what holds for any C or C++ program, joined with
 * each library's signatures.ini. All libraries' rules apply to every log, since a user's own plug-in may link
 * any of them. docs/targets.md describes the file. */
#ifndef RK_TRIAGE_SIGNATURE_RULES_H
#define RK_TRIAGE_SIGNATURE_RULES_H

typedef enum rk_rule {
    RK_RULE_HELPER,        /* a function whose faults are its caller's */
    RK_RULE_HELPER_MODULE, /* a module that only ever acts on what its caller passed */
    RK_RULE_ENTRANCE,      /* a function beyond which the stack is the same for every operator */
    RK_RULE_HOST_MODULE,   /* likewise, a module */
    RK_RULE_REGISTRAR,     /* a function that lends its name to the lambdas of many operators */
    RK_RULE_VARIANT,       /* a namespace that differs from one processor to the next */
    RK_RULE_LOADING_STEP,  /* a function that runs kernels while a model loads; group 1 is its name */
    RK_RULE_FATAL_LINE,    /* group 1 is the text of a log's fatal line */
    RK_RULE_FAILED_CHECK,  /* in that text; group 1 starts with the condition */
    RK_RULE_THROWN_ASSERT, /* the what() of an assertion; group 1 is its text, and group 2 the condition */
    RK_RULE_END,
} rk_rule;

/* For the functions of host/text/pattern.h. The first call reads the files, and ends the command if one is
 * damaged, since findings would then get other IDs. */
const char *rk_rule_pattern(rk_rule rule);
/* A new string that operators which share their code have in common, or NULL for one with no relatives. */
char *rk_relatives_of(const char *op);

#endif
