/* What the Python reproducers of all libraries have in common. */
#include "kernels/core/walk.h"

#include <rankle/names.h>
#include <rankle/source.h>

#include <inttypes.h>
#include <math.h>

bool rk_is_python_keyword(const char *name) {
    return rk_name_in("False None True and as assert async await break class continue def del elif else "
                      "except finally for from global if import in is lambda nonlocal not or pass raise "
                      "return try while with yield",
                      name);
}

void rk_write_variable(FILE *out, const char *name, const char *taken) {
    static const char everywhere[] =
        "abs actual bool complex expected first float getattr int isinstance len "
        "library list os output print result results second str tuple type";
    bool is_taken = rk_is_python_keyword(name) || rk_name_in(everywhere, name) || rk_name_in(taken, name);
    fprintf(out, "%s%s", name, is_taken ? "_" : "");
}

void rk_form_differentiate(rk_form *form, const char *name, const char *taken, int64_t item) {
    FILE *parameters = rk_form_field(form, "parameters"), *variables = rk_form_field(form, "variables"),
         *body = rk_form_field(form, "body");
    fputs(ftell(parameters) ? ", " : "", parameters);
    fputs(ftell(variables) ? ", " : "", variables);
    rk_write_variable(parameters, name, taken);
    rk_write_variable(variables, name, taken);
    if (item < 0)
        return;
    fprintf(parameters, "_%" PRId64, item);
    fprintf(variables, "[%" PRId64 "]", item);
    fputs("    ", body);
    rk_write_variable(body, name, taken);
    fprintf(body, "[%" PRId64 "] = ", item);
    rk_write_variable(body, name, taken);
    fprintf(body, "_%" PRId64 "\n", item);
}

rk_status rk_form_add_script(rk_form *form, unsigned plainer, rk_files *files, rk_message *message) {
    char name[32] = "repro.py";
    if (plainer)
        snprintf(name, sizeof name, RK_PLAINER_SCRIPT, plainer);
    return rk_form_add_from(form, files->folder, "repro.py", name, files, message);
}

/* In double precision, as the script holds it: float32's 0.1 is not Python's. */
static void write_expected(rk_form *form, const rk_tensor *expected, const rk_expectation *expectation) {
    bool is_complex = rk_dtype_in(expected->dtype, RK_COMPLEX),
         is_integer = !is_complex && !rk_dtype_in(expected->dtype, RK_FLOATS);
    double parts[2] = {0};
    rk_dtype part = is_complex ? rk_dtype_part(expected->dtype) : expected->dtype;
    int64_t offset = rk_offset_of_position(expected, expectation->element);
    for (int i = 0; !is_integer && i <= is_complex; i++)
        parts[i] = rk_load(part, expected->data, (1 + is_complex) * offset + i).real;
    rk_tensor wide = rk_tensor_dense(is_complex ? RK_COMPLEX128 : RK_FLOAT64, RK_SCALAR_SHAPE, parts);
    rk_write_element(rk_form_field(form, "expected"), RK_PYTHON, is_integer ? expected : &wide,
                     is_integer ? expectation->element : 0);
    fputs(expected->dtype == RK_BOOL ? "bool"
          : is_integer               ? "int"
          : is_complex               ? "complex"
                                     : "float",
          rk_form_field(form, "number"));

    FILE *differs = rk_form_field(form, "differs");
    if (isnan(parts[0]) || isnan(parts[1])) {
        fputs("\"nan\" not in str(actual)", differs);
    } else if (isinf(parts[0]) || isinf(parts[1]) || expectation->tolerance == 0 ||
               (is_integer && expectation->tolerance < 1)) {
        fputs("actual != expected", differs);
    } else {
        fputs("not abs(actual - expected) <= ", differs);
        rk_write_scalar(differs, RK_PYTHON, RK_FLOAT64, (rk_scalar){.real = expectation->tolerance});
    }
}

rk_status rk_form_write_check(rk_form *form, const rk_expectation *expectation, const rk_files *files,
                              FILE *out, rk_message *message) {
    rk_tensor expected = rk_dlpack_to(&expectation->tensor);
    fprintf(rk_form_field(form, "output"), "%zu", expectation->output);
    if (expectation->element < 0) {
        fputs(rk_dtype_name(expected.dtype), rk_form_field(form, "dtype"));
        rk_write_ints(rk_form_field(form, "dims"), RK_PYTHON, expected.shape.dims,
                      (size_t)expected.shape.rank);
        return rk_form_write_from(form, files->folder, "check_shape.py", out, message);
    }
    fprintf(rk_form_field(form, "element"), "%" PRId64, expectation->element);
    write_expected(form, &expected, expectation);
    return rk_form_write_from(form, files->folder, "check.py", out, message);
}
