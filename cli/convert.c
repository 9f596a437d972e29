/* rankle convert */
#include "case/onnx/whole.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "host/files/read.h"
#include "host/files/write.h"
#include "host/operators.h"

int rk_command_convert(int argc, char **argv) {
    if (!rk_parse_options(
            &argc, &argv, "IN OUT",
            "Writes a Case or an ONNX model again as OUT, whose name ends in .json, .pb or .onnx.\n"
            "A file that is there already is never overwritten.",
            (const GOptionEntry[]){{0}}))
        return RK_EXIT_FAULT;
    if (argc != 3)
        return rk_complain("convert takes the file to read and the file to write");
    RK_SCOPED_ARENA(arena);
    g_autoptr(GError) error = NULL;
    rk_case item;
    if (!rk_read_case(&arena, argv[1], &item, &error))
        return rk_complain_of(error);
    bool is_model = rk_is_model_path(argv[2]);
    if (is_model)
        rk_spell_described(&arena, &item);
    if (!rk_write_case(argv[2], &item, &error))
        return rk_complain_of(error);
    rk_message left_out = rk_onnx_leaves_out(&item);
    if (is_model && *left_out.text)
        rk_complain("%s: a model has no place for %s", argv[2], left_out.text);
    return RK_EXIT_CLEAN;
}
