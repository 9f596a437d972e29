/* C++ names reduced to what stays the same across dtypes, processors and rebuilds. */
#ifndef RK_TRIAGE_SIGNATURE_FUNCTION_NAME_H
#define RK_TRIAGE_SIGNATURE_FUNCTION_NAME_H

/* The qualified name alone: no return type, arguments, template arguments, or anonymous or per-processor
 * namespace. A lambda gets the name of the function that it is written in. For g_free. */
char *rk_function_name(const char *demangled);
/* That name, then those of the functions whose lambdas are among its template arguments: a loop helper that
 * inlined a kernel's lambda names the kernel only there. For g_strfreev. */
char **rk_function_names(const char *demangled);

#endif
