#include "harnesses/decoder.h"

#include "harnesses/generate/generate.h"
#include "harnesses/mutate/mutations.h"
#include "harnesses/translation.h"

#include <string.h>

static void generate(rk_draft *draft, const rk_subject *subject) {
    const rk_operator *described = subject->described;
    if (described && (!subject->schema_count || !rk_one_in(draft, 2))) {
        int64_t opsets = 1;
        while (opsets < (int64_t)RK_COUNT(described->opsets) && described->opsets[opsets])
            opsets++;
        draft->item->opset = described->opsets[rk_pick(draft, 0, opsets - 1)];
        described->generate(draft);
        return;
    }
    if (!subject->schema_count)
        return;
    /* Half the time the newest opset, which is what new models use. */
    int64_t newest = (int64_t)subject->schema_count - 1;
    const rk_schema *schema =
        &subject->schemas[newest - (rk_one_in(draft, 2) ? rk_pick(draft, 0, newest) : 0)];
    draft->item->opset = schema->opset;
    rk_generate_from_schema(draft, schema, subject->style);
}

rk_case rk_draw_plain_case(rk_arena *arena, const rk_subject *subject, rk_choices *choices) {
    rk_case item = {.op = subject->op};
    generate(
        &(rk_draft){.choices = choices, .arena = arena, .item = &item, .only_dense = subject->only_dense},
        subject);
    return item;
}

static rk_case draw(rk_arena *arena, const rk_subject *subject, rk_choices *choices) {
    /* Drawn first, so that short byte strings reach them, and so that they do not shift with the rest. */
    bool breaks = rk_choose(choices, 8) >= 5, varies = rk_choose(choices, 4) == 3;
    rk_choices later = rk_choices_of_seed(rk_choose(choices, 1 << 24));
    rk_case item = rk_draw_plain_case(arena, subject, choices);
    rk_draft draft = {
        .choices = choices->seeded || choices->left >= 8 ? choices : &later, .arena = arena, .item = &item};
    if (breaks)
        rk_mutate(&draft, subject, RK_BREAKING);
    if (varies)
        rk_mutate(&draft, subject, RK_PRESENTING);
    return rk_case_check(&item, NULL) == RK_OK ? item : (rk_case){.op = item.op, .opset = item.opset};
}

static bool fits(rk_arena *arena, const rk_case *item, const char *op) {
    return strcmp(item->op, op) == 0 || rk_translate_to(arena, item, op, &(rk_case){0}) != NULL;
}

/* The first operator that fits needs no mention, so a case with no alternative stays plain. */
static void choose_native(rk_arena *arena, const rk_subject *subject, rk_choices *choices, rk_case *item) {
    size_t first = 0, count = subject->native_count;
    while (first < count && !fits(arena, item, subject->natives[first]))
        first++;
    for (size_t i = first + rk_choose(choices, count - first); i > first && i < count; i++)
        if (fits(arena, item, subject->natives[i])) {
            rk_case_set_string(arena, item, RK_VIA, subject->natives[i]);
            return;
        }
}

/* One native operator may take only a small part of a description's cases, such as those of one mode. */
static bool draw_described(rk_arena *arena, const rk_subject *subject, rk_choices *choices, rk_case *item) {
    enum { ATTEMPTS = 16 };
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        rk_subject home = rk_subject_of(subject->served_by[rk_choose(choices, subject->served_by_count)]);
        *item = draw(arena, &home, choices);
        if (fits(arena, item, subject->op)) {
            rk_case_set_string(arena, item, RK_VIA, subject->op);
            return true;
        }
    }
    return false;
}

rk_case rk_draw_case(rk_arena *arena, const rk_subject *subject, rk_choices *choices) {
    rk_case item;
    if (subject->served_by_count && rk_choose(choices, 2) && draw_described(arena, subject, choices, &item))
        return item;
    item = draw(arena, subject, choices);
    if (subject->native_count > 1)
        choose_native(arena, subject, choices, &item);
    return item;
}

rk_case rk_decode(rk_arena *arena, const rk_subject *subject, rk_bytes bytes) {
    rk_case item;
    if (rk_looks_like_case(bytes) && rk_case_unpack(arena, bytes, &item, NULL) == RK_OK &&
        (subject->is_graph || rk_case_calls(&item, subject->op)))
        return item;
    rk_choices choices = rk_choices_of_bytes(bytes.data, bytes.size);
    return rk_draw_case(arena, subject, &choices);
}
