/* Lists of names, as the tables of Rankle and of adapters write them: patterns with spaces between them, such
 * as "sort *_sort !_*". A * stands for any text. The last pattern that matches decides, and one that starts
 * with ! takes names out of the list. */
#ifndef RANKLE_NAMES_H
#define RANKLE_NAMES_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A NULL list is empty. */
bool rk_name_in(const char *list, const char *name);
/* The same for an operator, without its dialect and overload: "lib::add.out" is in the list "add". */
bool rk_operator_in(const char *list, const char *op);

#ifdef __cplusplus
}
#endif
#endif
