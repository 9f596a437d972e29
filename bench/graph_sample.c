/* rankle-graph-sample TARGET CORPUS COUNT FOLDER: writes models that are drawn as a campaign with that corpus
 * of graphs draws them. One that the library dies on is left out. */
#include "case/onnx/whole.h"
#include "harnesses/graphs/grow.h"
#include "harnesses/graphs/memory.h"
#include "harnesses/graphs/notation.h"
#include "host/files/read.h"
#include "host/install/install.h"

#include <dlfcn.h>
#include <err.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static rk_arena lasting;
static rk_graph_memory memory;

static const rk_plugin *load(const char *spec) {
    g_autoptr(GError) error = NULL;
    g_autoptr(rk_target) target = rk_target_resolve(spec, &error);
    if (!target)
        errx(2, "%s", error->message);
    void *library = dlopen(target->plugin, RTLD_NOW);
    if (!library)
        errx(2, "%s", dlerror());
    const rk_plugin *plugin = ((const rk_plugin *(*)(void))dlsym(library, "rk_plugin_entry"))();
    g_autofree char *folder = g_path_get_dirname(target->plugin);
    rk_message why = {"the target has no optimiser"};
    if (!plugin->optimizer || plugin->load(folder, &why) != RK_OK)
        errx(2, "%s", why.text);
    return plugin;
}

static void write_model(const rk_executor *executor, const rk_patterns *patterns, uint64_t number,
                        const char *folder) {
    static uint8_t bytes[2 * RK_PARENT_BYTES];
    RK_SCOPED_ARENA(arena);
    rk_choices choices = rk_choices_of_seed(number);
    rk_recipe recipe = rk_recipe_of(
        (rk_bytes){bytes, rk_mutate_recipe(&memory, &choices, (rk_bytes){0}, bytes, sizeof bytes)});
    rk_builder builder = {
        .executor = executor, .caution = &memory.caution, .patterns = patterns, .arena = &arena};
    rk_grow(&builder, &recipe, NULL);
    if (!builder.node_count)
        return;
    rk_case item = rk_builder_case(&builder, rk_builder_all(&builder), &(rk_arrays){0});
    rk_execute(executor, &arena, &item, &(rk_outcome){0});
    rk_bytes model;
    g_autofree char *path = g_strdup_printf("%s/%" G_GUINT64_FORMAT ".onnx", folder, number);
    if (rk_onnx_from_case(&arena, &item, &model, NULL) == RK_OK)
        g_file_set_contents_full(path, (const char *)model.data, (gssize)model.size, G_FILE_SET_CONTENTS_NONE,
                                 0666, NULL);
}

int main(int argc, char **argv) {
    if (argc != 5)
        errx(2, "usage: rankle-graph-sample TARGET CORPUS COUNT FOLDER");
    const rk_plugin *plugin = load(argv[1]);
    rk_executor executor = {.catalog = rk_catalog_open(&lasting, plugin), .budget = 1 << 20};
    rk_patterns patterns = rk_patterns_read(&lasting, plugin->optimizer()->patterns);
    g_auto(GStrv) paths = rk_paths_matching(argv[2], "*.pb");
    for (char **path = paths; *path; path++) {
        rk_bytes graph;
        if (rk_read_bytes(&lasting, *path, &graph, NULL))
            rk_favour_graph(&memory, graph);
    }
    uint64_t *next = mmap(NULL, sizeof *next, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    for (uint64_t count = g_ascii_strtoull(argv[3], NULL, 10); *next < count; wait(NULL)) {
        pid_t child = fork();
        if (child < 0)
            err(2, "fork");
        while (child == 0 && *next < count)
            write_model(&executor, &patterns, (*next)++, argv[4]);
        if (child == 0)
            _exit(0);
    }
    return 0;
}
