/* What Rankle's own reproducers need of templates, beyond rankle/source.h. */
#ifndef RK_TARGETS_SUPPORT_FORM_H
#define RK_TARGETS_SUPPORT_FORM_H

#include <rankle/source.h>

/* As rk_form_write, from the template FOLDER/STEM.in. */
rk_status rk_form_write_from(rk_form *form, const char *folder, const char *stem, FILE *out,
                             rk_message *message);
/* Frees a form, unless it has been written. */
void rk_form_discard(rk_form *form);

#endif
