/* Filling a template into a string. */
#ifndef RK_HOST_TEXT_TEMPLATE_H
#define RK_HOST_TEXT_TEMPLATE_H

#include <rankle/source.h>

#include <glib.h>

/* A new string, or NULL if the template at `path` cannot be read. It frees the form either way. */
char *rk_template_fill(rk_form *form, const char *path, GError **error);

#endif
