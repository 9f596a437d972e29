/* Where Rankle's own files are. The build folder is laid out as an installation is: bin/, include/, lib/ and
 * share/rankle/. */
#ifndef RK_HOST_HOME_H
#define RK_HOST_HOME_H

/* A new string: the absolute path of `relative`, such as "lib/rankle/kernels/plugin.so". */
char *rk_home_path(const char *relative);

#endif
