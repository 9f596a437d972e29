/* repro.py for a call that breaks what its operator declares. */
#include "reproduce.h"

#include <rankle/loaded.h>
#include <rankle/source.h>

#include <string.h>

/* By the words with which audit.h starts a breach. A parameter's name may follow them. */
static const struct {
    const char *words, *stem;
} templates[] = {{"write to ", "audit_write.py"},
                 {"alias of ", "audit_alias.py"},
                 {"aliased results", "audit_results.py"},
                 {"sparse invariants", "audit_sparse.py"},
                 {"Meta ", "audit_meta.py"}};

rk_status rk_torch_reproduce_audit(const rk_torch_binding *binding, const char *breach, rk_files *files,
                                   rk_message *message) {
    for (size_t i = 0; i < sizeof templates / sizeof *templates; i++) {
        size_t length = strlen(templates[i].words);
        if (strncmp(breach, templates[i].words, length) != 0)
            continue;
        rk_form form = {0};
        rk_write_loading(rk_form_field(&form, "loading"), "torch.ops.load_library(", ")");
        rk_torch_write_inputs(rk_form_field(&form, "inputs"), binding);
        rk_torch_write_function(rk_form_field(&form, "function"), binding->op);
        rk_torch_write_arguments(rk_form_field(&form, "arguments"), binding);
        rk_write_variable(rk_form_field(&form, "parameter"), breach + length, RK_TORCH_TAKEN);
        return rk_form_add_from(&form, files->folder, templates[i].stem, "repro.py", files, message);
    }
    return RK_FAIL(message, RK_UNSUPPORTED, "there is no check of that name");
}
