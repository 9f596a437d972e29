#include "harnesses/oracles/oracle.h"

#include <strings.h>

const rk_oracle *const rk_oracles[] = {
#define RK_ORACLE(bit, name) &rk_oracle_##name,
#include "harnesses/oracles/oracles.def"
#undef RK_ORACLE
};

static const char *const names[] = {
#define RK_ORACLE(bit, name) #name,
#include "harnesses/oracles/oracles.def"
#undef RK_ORACLE
};

static const char after_commas[] =
#define RK_ORACLE(bit, name) "," #name
#include "harnesses/oracles/oracles.def"
#undef RK_ORACLE
    ;
const char *const rk_oracle_names = &after_commas[1];

const char *rk_oracle_name(unsigned oracle) {
    return names[__builtin_ctz(oracle)];
}

unsigned rk_oracle_named(const char *name) {
    for (unsigned row = 0; name && row < RK_ORACLE_COUNT; row++)
        if (strcasecmp(names[row], name) == 0)
            return 1U << row;
    return 0;
}

unsigned rk_oracles_up_to(const char *name) {
    unsigned oracle = rk_oracle_named(name);
    return !oracle                                           ? RK_ALL_ORACLES
           : rk_oracles[__builtin_ctz(oracle)]->stands_alone ? oracle
                                                             : 2 * oracle - 1;
}

bool rk_oracle_is_bound_to_case(const char *name) {
    unsigned oracle = rk_oracle_named(name);
    return oracle && rk_oracles[__builtin_ctz(oracle)]->is_bound_to_case;
}
