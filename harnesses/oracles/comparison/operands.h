/* What the numbers in a trial's call say about the rounding to expect of it. */
#ifndef RK_HARNESSES_ORACLES_OPERANDS_H
#define RK_HARNESSES_ORACLES_OPERANDS_H

#include "harnesses/oracles/trial.h"

#define RK_INEXACT (RK_FLOATS | RK_COMPLEX)

typedef struct rk_operands {
    rk_dtype precision;   /* the float dtype with the fewest digits in the call and its results */
    rk_dtype range;       /* and the one that overflows first */
    size_t float_tensors; /* that are read */
    int64_t most_elements, longest_axis;
    double tensor_scale, attr_scale; /* the greatest finite magnitudes */
    double second_scale;             /* the greatest in any other tensor than that of `tensor_scale` */
    double least_attr;               /* the least magnitude above 0, or 1 if that is less */
    bool strains_range; /* the square of a finite number overflows or vanishes in a dtype of the call */
    bool has_non_finite, has_complex;
    bool has_vast_attr; /* an integer that a float32 may not hold */
    bool accumulates;   /* the operator is known to sum or multiply many elements */
    bool is_norm;       /* or to scale by them */
} rk_operands;

/* Of `call`, which is the trial's native call or another of that operator, in the trial's dtypes. */
rk_operands rk_operands_of(const rk_trial *trial, const rk_case *call);

/* Whether a trusted reference has left nothing to judge. It may have no bound where a value is extreme. */
bool rk_is_fully_settled(const rk_trial *trial);
/* The trial's native call, as a copy to edit into a second call. */
rk_case rk_second_call_of(const rk_trial *trial);
/* Whether that input is only written. `schema` may be NULL. */
bool rk_is_result(const rk_schema *schema, size_t input);
/* NULL if `schema` is, or does not list the attribute. */
const rk_attr_schema *rk_attr_schema_of(const rk_schema *schema, const char *name);
/* The dtype that a dtype attribute names at that place, or RK_NO_DTYPE. */
rk_dtype rk_dtype_named_by(const rk_schema *schema, const rk_attr *attr, size_t place);
/* Whether the attribute's integers are operands of arithmetic, and not axes or sizes. */
bool rk_is_number_attr(const rk_schema *schema, const rk_attr *attr);

#endif
