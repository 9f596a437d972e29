#include <rankle/tensor.h>

#include <stdarg.h>
#include <stdio.h>

void rk_message_set(rk_message *message, const char *format, ...) {
    if (!message)
        return;
    /* Formatted aside, so that a message can quote its own earlier text. */
    rk_message formatted;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(formatted.text, sizeof formatted.text, format, arguments);
    va_end(arguments);
    *message = formatted;
}
