/* The one generator for operators that are known only by their schema. It knows no operator: it reads the
 * names of arguments, and draws them all from one geometry, so that they tend to fit each other. */
#ifndef RK_HARNESSES_GENERATE_GENERATE_H
#define RK_HARNESSES_GENERATE_GENERATE_H

#include "harnesses/generate/draft.h"

#include <rankle/conventions.h>
#include <rankle/plugin.h>

/* Adds inputs, attributes and an output count to the draft's case, which has only its op and opset so far.
 * The result depends on the choices alone, and passes the gate. A NULL `style` is the neutral one. */
void rk_generate_from_schema(rk_draft *draft, const rk_schema *schema, const rk_argument_style *style);

/* Sets one attribute, to suit the inputs that the draft's case has, whatever they are. */
void rk_generate_attr(rk_draft *draft, const rk_schema *schema, const rk_argument_style *style,
                      const rk_attr_schema *attr);

#endif
