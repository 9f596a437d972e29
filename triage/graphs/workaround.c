#include "triage/graphs/workaround.h"

#include "host/text/pattern.h"

#include <rankle/source.h>

#include <string.h>

static void write_list(GHashTable *files, const char *const *passes) {
    static const char start[] = "\nWORKAROUND = [";
    GBytes *script = g_hash_table_lookup(files, "repro.py");
    size_t size = 0, length;
    const char *text = script ? g_bytes_get_data(script, &size) : NULL,
               *list = text ? memmem(text, size, start, strlen(start)) : NULL;
    list = list ? list + strlen(start) : NULL;
    const char *end = list ? memchr(list, '\n', size - (size_t)(list - text)) : NULL;
    if (!end)
        return;
    char *filled;
    FILE *out = open_memstream(&filled, &length);
    fwrite(text, 1, (size_t)(list - text), out);
    for (const char *const *pass = passes; *pass; pass++) {
        fputs(pass == passes ? "" : ", ", out);
        rk_write_string(out, RK_PYTHON, *pass);
    }
    fputc(']', out);
    fwrite(end, 1, size - (size_t)(end - text), out);
    fclose(out);
    g_hash_table_insert(files, g_strdup("repro.py"),
                        g_bytes_new_with_free_func(filled, length, free, filled));
}

void rk_workaround_write(GHashTable *files, GTree *passes) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    RK_EACH_NODE (node, passes) {
        g_ptr_array_add(names, g_tree_node_key(node));
    }
    g_ptr_array_add(names, NULL);
    write_list(files, (const char *const *)names->pdata);
}

bool rk_workaround_holds(rk_runner *runner, GHashTable *files, const char *const *passes,
                         const rk_run_options *limits, bool needs_result) {
    enum { RUNS = 3 };
    write_list(files, passes);
    rk_launch launch = {
        .checker = !needs_result, .cap = limits->cap, .milliseconds = RUNS * limits->milliseconds};
    g_auto(rk_ending) ending = {0};
    rk_runner_pair(runner, NULL);
    return rk_runner_prepare(runner, files, NULL) && rk_runner_try(runner, &launch, &ending, NULL) &&
           rk_pattern_matches(needs_result ? "(?m)^the workaround holds" : "(?m)^the workaround ",
                              ending.output);
}
