/* Keeping the user's name and folders out of what may be made public. */
#ifndef RK_HOST_TEXT_PRIVACY_H
#define RK_HOST_TEXT_PRIVACY_H

/* A new UTF-8 string, with "~" for each home folder and "USER" for the user's name where it is part of a
 * path. */
char *rk_without_private_paths(const char *text);
/* The same, and with a file's name alone in place of every path that starts at the root, at a home folder or
 * with "..". */
char *rk_without_local_paths(const char *text);
/* A new string: one word for a POSIX shell, with "$HOME" for the home folder. */
char *rk_shell_word(const char *text);

#endif
