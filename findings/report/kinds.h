/* The kinds of finding, in words for a reader who has not seen Rankle's docs. */
#ifndef RK_FINDINGS_REPORT_KINDS_H
#define RK_FINDINGS_REPORT_KINDS_H

#include "harnesses/kind.h"

/* A sentence. RK_NO_KIND stands for one that this version does not know. */
const char *rk_kind_meaning(rk_kind kind);

#endif
