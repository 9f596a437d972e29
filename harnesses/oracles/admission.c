#include "harnesses/oracles/admission.h"

#include "harnesses/conventions.h"
#include "harnesses/search/large.h"

#include <stdio.h>
#include <string.h>

#define TITLE "internal error in "

rk_wrong rk_admitted_bug(const rk_plugin *plugin, rk_arena *arena, const rk_outcome *outcome) {
    const rk_conventions *conventions = rk_conventions_of(plugin);
    if (outcome->status != RK_INVALID || !conventions->admits_bug)
        return (rk_wrong){0};
    rk_admission admission = {0};
    if (!conventions->admits_bug(outcome->message.text, &admission))
        return (rk_wrong){0};
    char text[sizeof outcome->message.text + 64];
    /* One assertion may guard many calls of a backend, and a size that overflows is a fault of its own. */
    snprintf(text, sizeof text, TITLE "%s: %s%s", admission.place, admission.detail,
             rk_case_is_large(&outcome->lowered.native) ? RK_LARGE_MARK : "");
    rk_wrong wrong = {.kind = RK_INTERNAL_ERROR, .signature = rk_arena_string(arena, text), .element = -1};
    snprintf(text, sizeof text, "The library says that it has a bug: %s", outcome->message.text);
    wrong.summary = rk_arena_string(arena, text);
    return wrong;
}

bool rk_repeats_admission(const char *signature, const char *text) {
    if (strncmp(signature, TITLE, strlen(TITLE)) != 0)
        return false;
    const char *place = signature + strlen(TITLE), *end = strstr(place, ": ");
    if (!end)
        return false;
    const char *detail = end + 2, *mark = strstr(detail, RK_LARGE_MARK);
    return memmem(text, strlen(text), place, (size_t)(end - place)) &&
           memmem(text, strlen(text), detail, mark ? (size_t)(mark - detail) : strlen(detail));
}
