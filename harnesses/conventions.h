/* A plug-in's conventions, with the neutral ones where it states none. */
#ifndef RK_HARNESSES_CONVENTIONS_H
#define RK_HARNESSES_CONVENTIONS_H

#include <rankle/conventions.h>
#include <rankle/plugin.h>

typedef struct rk_stem {
    char text[256];
} rk_stem;
/* An operator's name as the lists have it: "add" for "lib::add_.Tensor". */
rk_stem rk_stem_of(const char *op);

/* Never NULL. */
const rk_conventions *rk_conventions_of(const rk_plugin *plugin);
/* The list of the operators of a class. */
const char *rk_class_members(const rk_conventions *conventions, rk_operator_class which);
/* `op` may have its dialect and overload, and may be an in-place form. */
bool rk_is_in_class(const rk_conventions *conventions, rk_operator_class which, const char *op);
/* `stated` may be NULL. */
const rk_argument_style *rk_style_of(const rk_schema *schema, const rk_argument_style *stated);

#endif
