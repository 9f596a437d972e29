/* Text from files and logs, on a terminal. */
#ifndef RK_HOST_TEXT_PRINTABLE_H
#define RK_HOST_TEXT_PRINTABLE_H

/* A new string that is safe to show on one line of a terminal. */
char *rk_printable(const char *text);

#endif
