/* rankle-elements OP FILE...: a JSON list of the input elements in the case that each file decodes to. */
#include "harnesses/decoder.h"
#include "host/files/read.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>

int main(int argc, char **argv) {
    if (argc < 3 || !rk_operator_find(argv[1]))
        errx(2, "usage: rankle-elements OP FILE...");
    rk_subject subject = rk_subject_of(rk_operator_find(argv[1]));
    for (int i = 2; i < argc; i++) {
        RK_SCOPED_ARENA(arena);
        g_autoptr(GError) error = NULL;
        rk_bytes bytes;
        if (!rk_read_bytes(&arena, argv[i], &bytes, &error))
            errx(2, "%s", error->message);
        rk_case item = rk_decode(&arena, &subject, bytes);
        printf("%s%" PRId64, i == 2 ? "[" : ", ", rk_case_elements(&item));
    }
    puts("]");
    return 0;
}
