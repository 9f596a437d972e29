/* Any text, written into Markdown so that it stays text. */
#ifndef RK_HOST_TEXT_MARKDOWN_H
#define RK_HOST_TEXT_MARKDOWN_H

#include <stdio.h>

/* On one line, and safe in a table's cell. */
void rk_markdown_text(FILE *out, const char *text);
/* A fenced block, with a newline at its end. */
void rk_markdown_block(FILE *out, const char *language, const char *text);

#endif
