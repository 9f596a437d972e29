/* Operators of one family tend to share a fault, so a case that brought down one is tried on the others. */
#ifndef RK_HARNESSES_SEARCH_TRANSPLANT_H
#define RK_HARNESSES_SEARCH_TRANSPLANT_H

#include "harnesses/subject.h"

/* How many times `donor` is worth trying on the subject, by the likeness of their names and arguments. 0 for
 * a case of the subject itself. */
unsigned rk_transplant_tries(const rk_subject *subject, const rk_case *donor);
/* A case of the subject with the donor's inputs, and those of its attributes that the subject has. What else
 * the subject needs is drawn. It has passed the gate, and shares values with `donor`. */
rk_case rk_transplant(rk_arena *arena, const rk_subject *subject, const rk_case *donor, rk_choices *choices);

#endif
