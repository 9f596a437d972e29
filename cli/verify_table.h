/* What `rankle verify` prints. */
#ifndef RK_CLI_VERIFY_TABLE_H
#define RK_CLI_VERIFY_TABLE_H

#include "triage/verification.h"

void rk_verify_table_print(const rk_verification *table, bool json);

#endif
