/* rankle import */
#include "campaign/intake/import.h"
#include "campaign/folder.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "host/install/install.h"

int rk_command_import(int argc, char **argv) {
    g_autofree char *spec = NULL, *out = NULL;
    g_auto(GStrv) files = NULL;
    const GOptionEntry entries[] = {
        RK_OPTION_OUT(&out), RK_OPTION_TARGET(&spec), RK_OPTION_LOAD(&files), {0}};
    if (!rk_parse_options(&argc, &argv, "PATH...",
                          "Adds ONNX models and test folders to a campaign's corpus, a Case for each node.\n"
                          "A Python script that is named is run, and gives a Case for each call.\n"
                          "The target runs the nodes in order, so that later ones get real inputs.",
                          entries))
        return RK_EXIT_FAULT;
    if (argc < 2)
        return rk_complain("import takes one or more models, folders or scripts");
    g_autoptr(GError) error = NULL;
    g_autoptr(rk_target) target = rk_target_resolve_with(spec, files, &error);
    if (!target)
        return rk_complain_of(error);
    out = out ? out : rk_folder_default(target->label);
    rk_imported counts;
    if (!rk_import(target, out, argv + 1, &counts, &error))
        return rk_complain_of(error);
    if (counts.scripts)
        rk_say(stdout, "Scripts run: %zu. Each of their calls counts as a node.", counts.scripts);
    rk_say(stdout, "Models read: %zu. Nodes imported into %s: %zu. Nodes skipped: %zu.", counts.models, out,
           counts.cases, counts.skipped);
    return counts.failures                       ? RK_EXIT_FINDINGS
           : counts.unreadable || counts.skipped ? RK_EXIT_FAULT
                                                 : RK_EXIT_CLEAN;
}
