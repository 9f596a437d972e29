#include "harnesses/translation.h"

#include <string.h>

const char *rk_via_of(const rk_case *item) {
    const char *via = rk_case_string(item, RK_VIA, NULL);
    return via && rk_operator_find(item->op) ? via : NULL;
}

rk_case rk_without_via(rk_arena *arena, const rk_case *item) {
    rk_case bare = *item;
    if (rk_via_of(item)) {
        bare.attrs = rk_arena_copy(arena, item->attrs, item->attr_count * sizeof *item->attrs);
        rk_case_remove_attr(&bare, RK_VIA);
    }
    return bare;
}

bool rk_case_calls(const rk_case *item, const char *op) {
    const char *via = rk_via_of(item);
    return strcmp(item->op, op) == 0 || (via && strcmp(via, op) == 0);
}

bool rk_translate(rk_arena *arena, const rk_case *home, const rk_translation *way, rk_case *native) {
    *native = rk_case_copy(arena, home);
    native->op = way->op;
    native->opset = way->opset;
    native->attr_count = native->outputs = 0;
    return !way->rewrite || (way->rewrite(arena, home, native) && rk_case_check(native, NULL) == RK_OK);
}

/* The synonym `op` of `of`; with NULL for `of`, of any operator. */
static const rk_synonym *find_synonym(const char *of, const char *op) {
    for (const rk_synonym *row = rk_synonyms; row->op; row++)
        if (strcmp(row->op, op) == 0 && (!of || strcmp(row->of, of) == 0))
            return row;
    return NULL;
}

const rk_translation *rk_translate_to(rk_arena *arena, const rk_case *home, const char *op, rk_case *native) {
    const rk_operator *described = rk_operator_find(home->op);
    for (const rk_translation *way = described ? described->translations : NULL; way && way->op; way++) {
        bool direct = strcmp(way->op, op) == 0;
        const rk_synonym *synonym = direct ? NULL : find_synonym(way->op, op);
        if ((!direct && !synonym) || !rk_translate(arena, home, way, native))
            continue;
        native->op = direct ? way->op : synonym->op;
        if (direct || !synonym->rewrite || synonym->rewrite(arena, native))
            return way;
    }
    return NULL;
}

static size_t add_name(const char *name, const char **names, size_t count, size_t most) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(names[i], name) == 0)
            return count;
    if (count < most)
        names[count++] = name;
    return count;
}

size_t rk_natives_of(const rk_operator *described, const char **found, size_t most) {
    size_t count = 0;
    for (const rk_translation *way = described->translations; way && way->op; way++)
        count = add_name(way->op, found, count, most);
    for (const rk_translation *way = described->translations; way && way->op; way++)
        for (const rk_synonym *row = rk_synonyms; row->op; row++)
            if (strcmp(row->of, way->op) == 0)
                count = add_name(row->op, found, count, most);
    return count;
}

size_t rk_descriptions_of(const char *op, const rk_operator **found, size_t most) {
    size_t total, count = 0;
    const rk_operator *const *all = rk_operator_list(&total);
    bool is_synonym = find_synonym(NULL, op) != NULL;
    for (size_t i = 0; i < total && count < most; i++) {
        const rk_translation *way = all[i]->translations;
        while (way && way->op && strcmp(way->op, op) != 0 && !(is_synonym && find_synonym(way->op, op)))
            way++;
        if (way && way->op)
            found[count++] = all[i];
    }
    return count;
}
