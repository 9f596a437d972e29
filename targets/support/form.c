/* Templates with {{name}} fields. */
#include <rankle/source.h>

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static size_t place_of(const rk_form *form, const char *name, size_t length) {
    size_t i = 0;
    while (i < form->count &&
           (strncmp(form->fields[i].name, name, length) != 0 || form->fields[i].name[length]))
        i++;
    return i;
}

FILE *rk_form_field(rk_form *form, const char *name) {
    size_t i = place_of(form, name, strlen(name));
    if (i < form->count)
        return form->fields[i].stream;
    if (form->count++ == sizeof form->fields / sizeof *form->fields)
        abort();
    form->fields[i].name = name;
    form->fields[i].stream = open_memstream(&form->fields[i].text, &form->fields[i].size);
    if (!form->fields[i].stream)
        abort();
    return form->fields[i].stream;
}

static void fill_line(const rk_form *form, const char *line, FILE *out) {
    const char *at = line;
    for (const char *open; (open = strstr(at, "{{"));) {
        size_t length = strspn(open + 2, "abcdefghijklmnopqrstuvwxyz_");
        if (length == 0 || strncmp(open + 2 + length, "}}", 2) != 0) {
            fwrite(at, 1, (size_t)(open + 1 - at), out);
            at = open + 1;
            continue;
        }
        size_t i = place_of(form, open + 2, length), size = i < form->count ? form->fields[i].size : 0;
        const char *after = open + length + 4;
        bool alone = open == line + strspn(line, " ") && *after == '\n';
        if (alone && size == 0)
            return;
        fwrite(at, 1, (size_t)(open - at), out);
        if (size)
            fwrite(form->fields[i].text, 1, size - (alone && form->fields[i].text[size - 1] == '\n'), out);
        at = after;
    }
    fputs(at, out);
}

rk_status rk_form_write(rk_form *form, const char *path, FILE *out, rk_message *message) {
    rk_status status = RK_OK;
    for (size_t i = 0; i < form->count; i++)
        fclose(form->fields[i].stream);
    FILE *template = fopen(path, "re");
    if (template) {
        char *line = NULL;
        for (size_t capacity = 0; getline(&line, &capacity, template) > 0;)
            fill_line(form, line, out);
        free(line);
        fclose(template);
    } else {
        status = RK_FAIL(message, RK_INVALID, "%s: %s", path, strerror(errno));
    }
    for (size_t i = 0; i < form->count; i++)
        free(form->fields[i].text);
    form->count = 0;
    return status;
}

rk_status rk_form_write_from(rk_form *form, const char *folder, const char *stem, FILE *out,
                             rk_message *message) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s.in", folder, stem);
    return rk_form_write(form, path, out, message);
}

void rk_form_discard(rk_form *form) {
    for (size_t i = 0; i < form->count; i++) {
        fclose(form->fields[i].stream);
        free(form->fields[i].text);
    }
    form->count = 0;
}

rk_status rk_form_add_from(rk_form *form, const char *folder, const char *stem, const char *name,
                           rk_files *files, rk_message *message) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        abort();
    rk_status status = rk_form_write_from(form, folder, stem, out, message);
    fclose(out);
    if (status == RK_OK)
        files->add(files, name, text, size);
    free(text);
    return status;
}

rk_status rk_form_add(rk_form *form, const char *name, rk_files *files, rk_message *message) {
    return rk_form_add_from(form, files->folder, name, name, files, message);
}
