/* Cases that the loop asks the mutator to hand over next. */
#ifndef RK_HARNESSES_SUGGESTIONS_H
#define RK_HARNESSES_SUGGESTIONS_H

#include "harnesses/engines/loop.h"

/* After a case that ran: the same case with declared shapes, and with constant inputs. `kept` says that it
 * reached something new. */
void rk_suggest_models(rk_loop *loop, const rk_case *item, rk_status status, bool kept);
/* After a case that reached new blocks: the same case with each other dtype. */
void rk_suggest_dtypes(rk_loop *loop, const rk_case *item);
/* Now and then, a finding of another operator. */
void rk_suggest_transplant(rk_loop *loop);

#endif
