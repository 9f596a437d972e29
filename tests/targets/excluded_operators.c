/* usage: excluded_operators LIBRARY < OPERATORS
 * Prints, for each row of the gate that is not for all operators, those that it names. */
#include "harnesses/oracles/exclusions.h"
#include "targets/onnxruntime/conventions.h"
#include "targets/pytorch/conventions.h"
#include "targets/tensorflow/conventions.h"

#include <glib.h>
#include <stdio.h>
#include <string.h>

enum { WIDTH = 118 };

static void print_row(const rk_conventions *conventions, const rk_exclusion *row, char **operators) {
    size_t column = WIDTH;
    printf("%s:", row->stated.name);
    for (char **op = operators; *op; op++) {
        if (!**op || !rk_exclusion_names(conventions, row, *op))
            continue;
        if (column + 1 + strlen(*op) > WIDTH)
            column = (size_t)printf("\n ");
        column += (size_t)printf(" %s", *op);
    }
    putchar('\n');
}

int main(int argc, char **argv) {
    g_autofree char *text = NULL;
    if (argc != 2 || !g_file_get_contents("/dev/stdin", &text, NULL, NULL))
        return 2;
    const rk_conventions *conventions = strcmp(argv[1], "pytorch") == 0      ? &rk_torch_conventions
                                        : strcmp(argv[1], "tensorflow") == 0 ? &rk_tf_conventions
                                                                             : &rk_ort_conventions;
    g_auto(GStrv) operators = g_strsplit(text, "\n", -1);
    rk_exclusion row;
    for (size_t i = 0; rk_exclusion_at(conventions, i, &row); i++)
        if (row.classes || row.stated.operators)
            print_row(conventions, &row, operators);
    return 0;
}
