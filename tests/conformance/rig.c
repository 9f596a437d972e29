#include "tests/conformance/rig.h"

#include <glib.h>
#include <stdlib.h>

bool next_subject(rk_subject *subject) {
    size_t count, next = 0;
    const rk_operator *const *all = rk_operator_list(&count);
    while (subject->described && all[next++] != subject->described)
        continue;
    if (next < count)
        *subject = rk_subject_of(all[next]);
    return next < count;
}

static rk_choices choices_for(const rk_subject *subject, uint64_t seed) {
    return rk_choices_of_seed(rk_hash(seed, subject->op, strlen(subject->op)));
}

rk_case plain_case(rk_arena *arena, const rk_subject *subject, uint64_t seed) {
    rk_choices choices = choices_for(subject, seed);
    return rk_draw_plain_case(arena, subject, &choices);
}

rk_case any_case(rk_arena *arena, const rk_subject *subject, uint64_t seed) {
    rk_choices choices = choices_for(subject, seed);
    return rk_draw_case(arena, subject, &choices);
}

rk_bytes random_bytes(rk_arena *arena, rk_choices *choices, size_t size) {
    uint8_t *data = rk_arena_take(arena, size);
    for (size_t i = 0; i < size; i++)
        data[i] = (uint8_t)rk_choose(choices, 256);
    return (rk_bytes){data, size};
}

rk_outcome run_kernel(rk_arena *arena, const rk_case *item) {
    static rk_arena lasting;
    static rk_executor executor = {.budget = RIG_BUDGET};
    if (!executor.catalog.plugin)
        executor.catalog = rk_catalog_open(&lasting, rk_plugin_entry());
    rk_outcome outcome;
    rk_execute(&executor, arena, item, &outcome);
    return outcome;
}

rk_bytes bytes_of_text(const char *text) {
    return (rk_bytes){(const uint8_t *)text, strlen(text)};
}

rk_bytes bytes_of_file(rk_arena *arena, const char *path) {
    g_autofree char *content = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path, &content, &size, NULL))
        fail_msg("%s cannot be read", path);
    return (rk_bytes){rk_arena_copy(arena, content, size), size};
}

bool same_bytes(rk_bytes left, rk_bytes right) {
    return left.size == right.size && memcmp(left.data, right.data, left.size) == 0;
}

rk_case case_of_json(rk_arena *arena, const char *text) {
    rk_case item;
    rk_message message;
    if (rk_case_read_json(arena, bytes_of_text(text), &item, &message) != RK_OK)
        fail_msg("%s: %s", message.text, text);
    return item;
}

const char *json_of_case(rk_arena *arena, const rk_case *item) {
    char *written = rk_case_write_json(item), *kept = rk_arena_string(arena, written);
    free(written);
    return kept;
}

void assert_same_case(const rk_case *left, const rk_case *right) {
    RK_SCOPED_ARENA(arena);
    if (!same_bytes(rk_case_pack(&arena, left), rk_case_pack(&arena, right)))
        fail_msg("these differ:\n%s%s", json_of_case(&arena, left), json_of_case(&arena, right));
}

void assert_mentions(const char *text, const char *words) {
    if (!strstr(text, words))
        fail_msg("\"%s\" lacks \"%s\"", text, words);
}
