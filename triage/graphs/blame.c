#include "triage/graphs/blame.h"

#include "host/text/pattern.h"

#include <glib.h>
#include <string.h>

typedef struct search {
    rk_cure_test *is_cured;
    void *context;
    rk_blame suspects;
} search;

static void add(rk_blame *blame, const char *name) {
    blame->passes[blame->count++] = name;
}

/* With the suspects from `first` up to `end` turned off; or all but those. */
static bool cures(const search *self, size_t first, size_t end, bool others) {
    rk_blame off = {0};
    for (size_t i = 0; i < self->suspects.count; i++)
        if ((i >= first && i < end) != others)
            add(&off, self->suspects.passes[i]);
    return off.count && self->is_cured(self->context, off.passes);
}

/* To turn that range off is known to cure. */
static void find_singles(const search *self, size_t first, size_t end, rk_blame *blame) {
    size_t middle = (first + end) / 2;
    if (middle == first)
        add(blame, self->suspects.passes[first]);
    if (middle > first && cures(self, first, middle, false))
        find_singles(self, first, middle, blame);
    if (middle > first && cures(self, middle, end, false))
        find_singles(self, middle, end, blame);
}

static void spare_suspects(search *self) {
    rk_blame *suspects = &self->suspects;
    for (size_t run = suspects->count / 2; run > 0; run /= 2)
        for (size_t first = 0; first < suspects->count;) {
            size_t end = MIN(first + run, suspects->count);
            if (!cures(self, first, end, true)) {
                first = end;
                continue;
            }
            memmove(suspects->passes + first, suspects->passes + end,
                    (suspects->count + 1 - end) * sizeof *suspects->passes);
            suspects->count -= end - first;
        }
}

static rk_blame blame_among(const rk_optimizer *optimizer, bool groups, search self) {
    for (const rk_pass *pass = optimizer->passes; pass < optimizer->passes + optimizer->pass_count; pass++)
        if (!pass->is_required && (groups ? !pass->group : !pass->is_group))
            add(&self.suspects, pass->name);
    rk_blame blame = {.each_cures = true};
    if (!cures(&self, 0, self.suspects.count, false))
        return blame;
    find_singles(&self, 0, self.suspects.count, &blame);
    if (blame.count)
        return blame;
    spare_suspects(&self);
    self.suspects.each_cures = self.suspects.count == 1;
    return self.suspects;
}

rk_blame rk_blame_passes(const rk_optimizer *optimizer, rk_cure_test *is_cured, void *context) {
    search self = {is_cured, .context = context};
    rk_blame blame = blame_among(optimizer, false, self);
    return blame.count ? blame : blame_among(optimizer, true, self);
}

rk_blame rk_blame_narrowed(const rk_blame *blame) {
    rk_blame narrow = {.each_cures = blame->each_cures};
    for (size_t i = 0; i < blame->count; i++)
        if (rk_pattern_matches("Fus(e|ion)|Eliminat|Remov|Rewrite", blame->passes[i]))
            narrow.passes[narrow.count++] = blame->passes[i];
    return narrow.count && !blame->each_cures ? *blame : narrow;
}

rk_case rk_without_passes(rk_arena *arena, const rk_case *item, const char *const *passes) {
    g_autofree char *added = g_strjoinv(";", (char **)passes);
    g_autofree char *all = g_strjoin(";", added, item->options.disabled_passes, NULL);
    rk_case without = *item;
    without.options.disabled_passes = rk_arena_string(arena, all);
    return without;
}

const char *rk_blame_text(rk_arena *arena, const rk_blame *blame, const char *conjunction) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < blame->count; i++) {
        if (i && i + 1 == blame->count)
            g_string_append_printf(text, " %s ", conjunction);
        else if (i)
            g_string_append(text, ", ");
        g_string_append(text, blame->passes[i]);
    }
    return rk_arena_string(arena, text->str);
}
