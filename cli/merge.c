/* rankle merge */
#include "campaign/merge.h"
#include "campaign/folder.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "host/files/inputs.h"

#include <stdio.h>

int rk_command_merge(int argc, char **argv) {
    g_autofree char *out = NULL;
    const GOptionEntry entries[] = {
        {"out", 'o', 0, G_OPTION_ARG_FILENAME, &out, "The campaign to add to; it is made if need be", "DIR"},
        {0}};
    if (!rk_parse_options(&argc, &argv, "DIR... --out DIR",
                          "Joins campaigns: corpora, findings, learned conditions and figures.", entries))
        return RK_EXIT_FAULT;
    if (argc < 2 || !out)
        return rk_complain("merge takes one or more campaign folders, and --out");
    g_autoptr(GError) error = NULL;
    for (int i = 1; i < argc; i++)
        if (!rk_check_campaign(argv[i], &error))
            return rk_complain_of(error);
    g_autoptr(rk_folder) folder = rk_folder_open(out, &error);
    rk_merge merge = {out, .sources = argv + 1};
    if (!folder || !rk_merge_campaigns(&merge, &error))
        return rk_complain_of(error);
    g_autofree char *shown = rk_printable(out);
    printf("Findings in %s: %zu.\n", shown, merge.findings);
    return merge.unreadable ? RK_EXIT_FAULT : RK_EXIT_CLEAN;
}
