#include "host/text/template.h"

char *rk_template_fill(rk_form *form, const char *path, GError **error) {
    g_autofree char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        g_error("there is no memory to fill %s", path);
    rk_message message;
    rk_status status = rk_form_write(form, path, out, &message);
    fclose(out);
    if (status == RK_OK)
        return g_steal_pointer(&text);
    g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, message.text);
    return NULL;
}
