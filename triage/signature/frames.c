#include "triage/signature/frames.h"

#include "host/text/pattern.h"
#include "triage/signature/function_name.h"
#include "triage/signature/rules.h"

#include <stdlib.h>
#include <string.h>

static GArray *places_in_text(const char *text) {
    g_auto(GStrv) parts = rk_pattern_groups("^(.+) (\\S+?):(\\d{1,9})(?::\\d+)?$", text);
    if (!parts)
        parts = rk_pattern_groups("^(.+) (\\S+\\.(?:c|cc|cpp|h|inc|S))()$", text);
    rk_source_location place = {g_strdup(parts ? parts[1] : text), parts ? g_strdup(parts[2]) : NULL,
                                parts ? (int)strtol(parts[3], NULL, 10) : 0};
    GArray *places = rk_source_locations_new();
    return g_array_append_val(places, place);
}

rk_frame *rk_frame_parse(const char *line) {
    g_auto(GStrv) head = rk_pattern_groups("^ +#(\\d{1,4}) (?:0x[0-9a-f]+ +|(?=in |\\())(.*?)"
                                           "(?: \\(BuildId: \\w+\\))? *$",
                                           line);
    if (!head)
        return NULL;
    /* A name has parentheses, and so may a path; the module's are the last that follow a space. */
    g_auto(GStrv) tail = rk_pattern_groups("^(?:in (.*) )?\\((.*)\\+0x([0-9a-f]+)\\)$", head[2]);
    const char *text = tail ? tail[1] : g_str_has_prefix(head[2], "in ") ? head[2] + 3 : "";
    rk_frame *frame = g_new(rk_frame, 1);
    frame->number = (unsigned)strtoul(head[1], NULL, 10);
    frame->module = g_strdup(tail ? tail[2] : "");
    frame->offset = tail ? g_ascii_strtoull(tail[3], NULL, 16) : 0;
    frame->places = *text ? places_in_text(text) : rk_symbols_places(frame->module, frame->offset);
    return frame;
}

void rk_frame_free(void *data) {
    rk_frame *frame = data;
    g_free(frame->module);
    g_array_unref(frame->places);
    g_free(frame);
}

static const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Of a long name's template arguments, only the lambdas are worth reading. */
static void print_function(const char *function, GString *out) {
    enum { LONGEST_NAME = 200 };
    if (strlen(function) <= LONGEST_NAME) {
        g_string_append_printf(out, " in %s", function);
        return;
    }
    g_auto(GStrv) names = rk_function_names(function);
    g_string_append_printf(out, " in %s", names[0]);
    bool any = false;
    for (size_t i = 1; names[i]; i++) {
        if (strcmp(names[i], names[i - 1]) == 0)
            continue;
        g_string_append_printf(out, "%s%s()::{lambda}", any ? ", " : "<", names[i]);
        any = true;
    }
    g_string_append(out, any ? ">" : "");
}

void rk_frame_print(const rk_frame *frame, GString *out) {
    for (guint i = 0; i < frame->places->len; i++) {
        const rk_source_location *place = &g_array_index(frame->places, rk_source_location, i);
        g_string_append_printf(out, "%s    #%u", i ? "\n" : "", frame->number);
        if (place->function)
            print_function(place->function, out);
        if (place->function && place->file)
            g_string_append_printf(out, " %s:%d", place->file, place->line);
        if (*frame->module)
            g_string_append_printf(out, " (%s+0x%" G_GINT64_MODIFIER "x)", file_name(frame->module),
                                   frame->offset);
        else if (!place->function)
            g_string_append(out, " (<unknown module>)");
    }
}

static const char helper_files[] =
    "(^|/)kernels/core/(registry|scalar|walk)\\.[ch]$|"
    "(^|/)probes/(budget|report|sanitizer|watchdog)\\.c$|/compiler-rt/|/sysdeps/";

static const char host_files[] = "(^|/)(harnesses|targets/\\w+)/\\w+\\.cc?$";

/* C has no namespaces, so its file tells two static functions of one name apart. */
static char *blame(const rk_source_location *place) {
    g_auto(GStrv) names = rk_function_names(place->function);
    for (char **name = names; *name; name++) {
        if (!**name || rk_pattern_matches(rk_rule_pattern(RK_RULE_HELPER), *name))
            continue;
        if (rk_pattern_matches("\\.c$", place->file))
            return g_strdup_printf("%s (%s)", *name, file_name(place->file));
        return g_strdup(*name);
    }
    return NULL;
}

static bool is_entrance(const rk_source_location *place) {
    g_autofree char *name = rk_function_name(place->function);
    return rk_pattern_matches(rk_rule_pattern(RK_RULE_ENTRANCE), name) ||
           rk_pattern_matches(host_files, place->file);
}

/* The kernels live inside their plug-in, so one is a boundary only for a stack that comes from elsewhere. */
static bool leaves_library(const rk_frame *inner, const rk_frame *frame) {
    if (rk_pattern_matches(rk_rule_pattern(RK_RULE_HOST_MODULE), frame->module))
        return true;
    return inner && strcmp(inner->module, frame->module) != 0 &&
           rk_symbols_defines(frame->module, "rk_plugin_entry");
}

/* A line holds for every instance of a template, so it is better than an address. */
static char *site_of(const rk_frame *frame, const rk_source_location *place) {
    if (place && place->file && place->line)
        return g_strdup_printf("%s:%d", file_name(place->file), place->line);
    return *frame->module
               ? g_strdup_printf("%s+0x%" G_GINT64_MODIFIER "x", file_name(frame->module), frame->offset)
               : NULL;
}

static rk_culprit unnamed(const rk_frame *innermost) {
    return (rk_culprit){NULL, innermost ? site_of(innermost, NULL) : NULL};
}

rk_culprit rk_frames_culprit(const GPtrArray *stack) {
    const rk_frame *inner = NULL, *innermost = NULL;
    for (guint i = 0; i < stack->len; i++) {
        const rk_frame *frame = stack->pdata[i];
        if (rk_pattern_matches(rk_rule_pattern(RK_RULE_HELPER_MODULE), frame->module))
            continue;
        if (leaves_library(inner, frame))
            break;
        innermost = innermost ? innermost : frame;
        for (guint j = 0; j < frame->places->len; j++) {
            const rk_source_location *place = &g_array_index(frame->places, rk_source_location, j);
            if (!place->function || rk_pattern_matches(helper_files, place->file))
                continue;
            if (is_entrance(place))
                return unnamed(innermost);
            g_autofree char *name = blame(place);
            if (rk_pattern_matches(rk_rule_pattern(RK_RULE_REGISTRAR), name))
                return unnamed(frame);
            if (name)
                return (rk_culprit){g_steal_pointer(&name), site_of(frame, place)};
        }
        if (rk_pattern_matches("\\.so[\\d.]*$", frame->module))
            inner = frame;
    }
    return unnamed(innermost);
}

char *rk_frames_loading_step(const GPtrArray *stack) {
    for (guint i = 0; i < stack->len; i++) {
        const GArray *places = ((const rk_frame *)stack->pdata[i])->places;
        const char *function = g_array_index(places, rk_source_location, places->len - 1).function;
        g_auto(GStrv) step = rk_pattern_groups(rk_rule_pattern(RK_RULE_LOADING_STEP), function);
        if (step)
            return g_strdup(step[1]);
    }
    return NULL;
}
