/* An operator's dictionary, in the syntax that libFuzzer and AFL++ share. */
#ifndef RK_CAMPAIGN_SEEDS_DICTIONARY_H
#define RK_CAMPAIGN_SEEDS_DICTIONARY_H

#include "harnesses/operator.h"

/* What a stored Case of the operator is made of: its name, its attributes' names and words, and the edge
 * values of its dtypes. All are taken from drawn cases. A new string. */
char *rk_dictionary_of(const rk_operator *described);

#endif
