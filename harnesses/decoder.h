/* Every byte string is a case. */
#ifndef RK_HARNESSES_DECODER_H
#define RK_HARNESSES_DECODER_H

#include "case/formats/wire.h"
#include "harnesses/subject.h"

/* A serialised Case of the subject's operator is itself, as is any for graphs; anything else is a stream of
 * choices. The result has passed the gate, and depends on the bytes alone. */
rk_case rk_decode(rk_arena *arena, const rk_subject *subject, rk_bytes bytes);

/* A case that is meant to be valid, or valid with one rule broken. It has passed the gate. */
rk_case rk_draw_case(rk_arena *arena, const rk_subject *subject, rk_choices *choices);
/* A case that is meant to be valid, with dense inputs. */
rk_case rk_draw_plain_case(rk_arena *arena, const rk_subject *subject, rk_choices *choices);

#endif
