#include "host/operators.h"

#include "case/graph.h"
#include "host/text/messages.h"
#include "host/text/nearest.h"

#include <rankle/model_file.h>

static bool list(rk_worker *worker, const rk_target *target, bool with_references, rk_arena *arena,
                 rk_operators *operators, GError **error) {
    Rk__Pb__Command command = RK__PB__COMMAND__INIT;
    command.kind = RK__PB__COMMAND__KIND__LIST;
    command.with_references = with_references;
    const Rk__Pb__Reply *reply = rk_worker_ask(worker, arena, &command, error);
    if (reply)
        *operators = (rk_operators){target->label, reply->operators, reply->n_operators, arena};
    return reply != NULL;
}

bool rk_operators_list(rk_worker *worker, const rk_target *target, rk_arena *arena, rk_operators *operators,
                       GError **error) {
    return list(worker, target, false, arena, operators, error);
}

bool rk_operators_list_with_references(rk_worker *worker, const rk_target *target, rk_arena *arena,
                                       rk_operators *operators, GError **error) {
    return list(worker, target, true, arena, operators, error);
}

static const char *without_dialect(const char *name) {
    const char *colons = strstr(name, "::");
    return colons ? colons + 2 : name;
}

/* From the closest match to the loosest. */
static bool matches(const Rk__Pb__Operator *entry, const char *name, int looseness) {
    const char *spellings[] = {entry->name, entry->op, without_dialect(entry->name)};
    return (looseness < 3 ? strcmp : g_ascii_strcasecmp)(spellings[looseness % 3], name) == 0;
}

static void suggest(const rk_operators *operators, const char *name, GError **error) {
    g_autofree const char **names = g_new0(const char *, 2 * operators->count + 1);
    for (size_t i = 0; i < operators->count; i++) {
        names[2 * i] = operators->items[i]->name;
        names[2 * i + 1] = strchr(name, ':') ? operators->items[i]->op : without_dialect(names[2 * i]);
    }
    const char *nearest = rk_nearest(name, names);
    if (rk_operator_find(name))
        rk_refuse(error, "%s has no call that means the same as %s", operators->label, name);
    else if (nearest)
        rk_refuse(error, "%s has no operator \"%s\"; did you mean %s?", operators->label, name, nearest);
    else
        rk_refuse(error,
                  "%s has no operator \"%s\"; `rankle ops` lists them, and --target names another library",
                  operators->label, name);
}

const Rk__Pb__Operator *rk_operators_find(const rk_operators *operators, const char *name, GError **error) {
    for (int looseness = 0; looseness < 6; looseness++) {
        const Rk__Pb__Operator *found = NULL;
        for (size_t i = 0; i < operators->count; i++) {
            const Rk__Pb__Operator *entry = operators->items[i];
            if (!matches(entry, name, looseness))
                continue;
            if (found && strcmp(found->op, entry->op) != 0)
                return rk_refuse(error, "\"%s\" could be %s or %s", name, found->name, entry->name), NULL;
            found = found ? found : entry;
        }
        if (found)
            return found;
    }
    suggest(operators, name, error);
    return NULL;
}

static bool spell(const rk_operators *operators, const char **op, GError **error) {
    const rk_operator *described = rk_operator_find(*op);
    const Rk__Pb__Operator *entry = described || !operators ? NULL : rk_operators_find(operators, *op, error);
    *op = described ? described->op : entry ? entry->op : *op;
    return described || entry || !operators;
}

static bool spell_case(const rk_operators *operators, rk_arena *arena, rk_case *item, GError **error) {
    if (!item->graph)
        return spell(operators, &item->op, error);
    if (rk_is_model_file(item->graph))
        return true;
    rk_graph *graph = rk_arena_copy(arena, item->graph, sizeof *graph);
    rk_node *nodes = rk_arena_copy(arena, graph->nodes, graph->node_count * sizeof *nodes);
    graph->nodes = nodes;
    item->graph = graph;
    for (rk_node *node = nodes; node < nodes + graph->node_count; node++)
        if (!spell(operators, &node->op, error)) {
            g_prefix_error(error, "%s: ", rk_node_label_of(node).text);
            return false;
        }
    return true;
}

bool rk_operators_spell(const rk_operators *operators, rk_case *item, GError **error) {
    return spell_case(operators, operators->arena, item, error);
}

void rk_spell_described(rk_arena *arena, rk_case *item) {
    spell_case(NULL, arena, item, NULL);
}

bool rk_draw_numbered(rk_worker *worker, rk_arena *arena, const char *name, unsigned number, rk_case *item) {
    g_autoptr(GRand) random = g_rand_new_with_seed(number);
    /* Few choices make a small case. */
    uint8_t choices[128];
    size_t count = MIN(4 * number, sizeof choices);
    for (size_t i = 0; i < count; i++)
        choices[i] = (uint8_t)g_rand_int(random);
    return rk_worker_decode(worker, arena, name, (rk_bytes){choices, count}, item, NULL);
}
