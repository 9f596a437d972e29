/* rankle report */
#include "findings/report/report.h"
#include "cli/commands.h"
#include "cli/options.h"

int rk_command_report(int argc, char **argv) {
    if (!rk_parse_options(&argc, &argv, "DIR",
                          "Writes report.html, report.sarif and an issue text for each class of causes into "
                          "a campaign's folder.",
                          (GOptionEntry[]){{0}}))
        return RK_EXIT_FAULT;
    if (argc != 2)
        return rk_complain("report takes one campaign folder");
    g_autoptr(GError) error = NULL;
    rk_report_counts written;
    if (!rk_report_write(argv[1], &written, &error))
        return rk_complain_of(error);
    rk_say(stdout, "Wrote %s/report.html and report.sarif.", argv[1]);
    if (written.classes)
        rk_say(stdout, "%s/issues has %zu issue text%s for a whole class of causes.", argv[1],
               written.classes, written.classes == 1 ? "" : "s, each");
    return written.left_out ? RK_EXIT_FAULT : RK_EXIT_CLEAN;
}
