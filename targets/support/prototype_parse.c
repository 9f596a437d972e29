/* From the text of a prototype to its parts. */
#include <rankle/prototype.h>

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct parser {
    const char *at;
    rk_prototype *into;
    size_t names_used;
    rk_message *message;
} parser;

static rk_status expected(const parser *self, const char *what) {
    if (!*self->at)
        return RK_FAIL(self->message, RK_INVALID, "expected %s at the end", what);
    return RK_FAIL(self->message, RK_INVALID, "expected %s at \"%.24s\"", what, self->at);
}

static rk_status check_room(const parser *self, size_t count, const char *what) {
    if (count < RK_PROTOTYPE_ITEMS)
        return RK_OK;
    return RK_FAIL(self->message, RK_INVALID, "it has more than %d %s", RK_PROTOTYPE_ITEMS, what);
}

static const char *next(parser *self) {
    while (isspace((unsigned char)*self->at))
        self->at++;
    return self->at;
}

static bool accept(parser *self, const char *token) {
    bool found = strncmp(next(self), token, strlen(token)) == 0;
    self->at += found ? strlen(token) : 0;
    return found;
}

static size_t word_length(const char *text, bool with_dots) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_' || (with_dots && text[length] == '.'))
        length++;
    return length;
}

static rk_status keep(parser *self, const char *dialect, size_t length, const char **word) {
    char *place = self->into->names + self->names_used;
    size_t room = sizeof self->into->names - self->names_used;
    size_t size =
        (size_t)snprintf(place, room, "%s%s%.*s", dialect, *dialect ? "::" : "", (int)length, self->at);
    if (size >= room)
        return RK_FAIL(self->message, RK_INVALID, "its names take more than %zu bytes",
                       sizeof self->into->names);
    self->at += length;
    self->names_used += size + 1;
    *word = place;
    return RK_OK;
}

static rk_status read_name(parser *self, const char *dialect, const char *what, const char **name) {
    size_t length = word_length(next(self), false);
    return length && !isdigit((unsigned char)*self->at) ? keep(self, dialect, length, name)
                                                        : expected(self, what);
}

static rk_status read_size(parser *self, int *size) {
    rk_prototype *into = self->into;
    const char *name = NULL;
    size_t used = self->names_used;
    RK_TRY(read_name(self, "", "a number or the name of a size", &name));
    *size = rk_prototype_size(into, name);
    if (*size >= 0) {
        self->names_used = used;
        return RK_OK;
    }
    RK_TRY(check_room(self, into->size_count, "named sizes"));
    *size = (int)into->size_count;
    into->sizes[into->size_count++] = name;
    return RK_OK;
}

/* 3, n, -n or 32 * n. */
static rk_status read_number(parser *self, rk_declared_number *number) {
    char *end;
    *number = (rk_declared_number){strtod(next(self), &end), -1};
    /* strtod also takes the start of a name such as "inner". */
    if (end == self->at || word_length(end, false) || isnan(number->number)) {
        number->number = accept(self, "-") ? -1 : 1;
        return read_size(self, &number->size);
    }
    self->at = end;
    return accept(self, "*") ? read_size(self, &number->size) : RK_OK;
}

static rk_status read_dim(parser *self, rk_declared_shape *shape) {
    if (shape->ellipsis < 0 && accept(self, "...")) {
        shape->ellipsis = shape->count;
        return RK_OK;
    }
    RK_TRY(check_room(self, (size_t)shape->count, "axes in a shape"));
    const char *start = next(self);
    rk_declared_number *dim = &shape->dims[shape->count++];
    RK_TRY(read_number(self, dim));
    if (dim->number >= (dim->size >= 0) && dim->number <= INT32_MAX && dim->number == floor(dim->number))
        return RK_OK;
    self->at = start;
    return expected(self, "a length such as 4, n or 32 * n");
}

/* After the opening bracket. */
static rk_status read_shape(parser *self, rk_declared_shape *shape) {
    shape->ellipsis = -1;
    if (accept(self, "]"))
        return RK_OK;
    do
        RK_TRY(read_dim(self, shape));
    while (accept(self, ","));
    return accept(self, "]") ? RK_OK : expected(self, "',' or ']'");
}

static rk_status read_word(parser *self, const char **word) {
    const char *quote = accept(self, "\"") ? "\"" : accept(self, "'") ? "'" : NULL;
    size_t length = quote ? strcspn(self->at, quote) : word_length(self->at, true);
    if (!quote && !length)
        return expected(self, "a word");
    RK_TRY(keep(self, "", length, word));
    return !quote || accept(self, quote) ? RK_OK : expected(self, "a closing quote");
}

static rk_status read_set(parser *self, bool of_words, rk_declared_values *values) {
    values->form = RK_SET;
    do {
        RK_TRY(check_room(self, values->count, "members in a set"));
        RK_TRY(of_words ? read_word(self, &values->words[values->count])
                        : read_number(self, &values->items[values->count]));
        values->count++;
    } while (accept(self, ","));
    return accept(self, "}") ? RK_OK : expected(self, "',' or '}'");
}

static rk_status read_values(parser *self, bool of_words, rk_declared_values *values) {
    if (word_length(next(self), false) != 2 || !accept(self, "in"))
        return RK_OK;
    if (accept(self, "{"))
        return read_set(self, of_words, values);
    *values = (rk_declared_values){.form = RK_INTERVAL, .count = 2, .open = {*next(self) == '('}};
    if (of_words || !(accept(self, "[") || accept(self, "(")))
        return expected(self, of_words ? "a set such as {sum, mean}" : "values such as [0, n) or {0, 2}");
    RK_TRY(read_number(self, &values->items[0]));
    if (!accept(self, ","))
        return expected(self, "','");
    RK_TRY(read_number(self, &values->items[1]));
    values->open[1] = accept(self, ")");
    return values->open[1] || accept(self, "]") ? RK_OK : expected(self, "']' or ')'");
}

/* A type as C spells it, "int32_t", is the dtype without its ending. */
static rk_status read_dtype(parser *self, rk_dtype *dtype) {
    char name[32];
    size_t length = word_length(next(self), true);
    bool suffixed = length > 2 && strncmp(self->at + length - 2, "_t", 2) == 0;
    snprintf(name, sizeof name, "%.*s", (int)(suffixed ? length - 2 : length), self->at);
    *dtype = rk_dtype_parse(name);
    if (*dtype == RK_NO_DTYPE)
        return expected(self, "a type such as float32, int or string");
    self->at += length;
    return RK_OK;
}

static rk_status add_tensor(parser *self, const char *name, rk_dtypes dtypes) {
    rk_prototype *into = self->into;
    size_t index = into->schema.input_count;
    RK_TRY(check_room(self, index, "tensors"));
    into->schema.input_count++;
    rk_input_schema *input = &into->inputs[index];
    *input = (rk_input_schema){.name = name, .dtypes = dtypes, .type_group = (int)index + 1};
    for (size_t other = 0; other < index; other++)
        if (into->inputs[other].dtypes == dtypes)
            input->type_group = into->inputs[other].type_group;
    RK_TRY(read_shape(self, &into->input_shapes[index]));
    input->flags = accept(self, "?") ? RK_OPTIONAL : 0;
    return read_values(self, false, &into->input_values[index]);
}

/* `dtypes` is empty for a string. */
static rk_status add_scalar(parser *self, const char *name, rk_dtypes dtypes) {
    rk_prototype *into = self->into;
    size_t index = into->schema.attr_count;
    RK_TRY(check_room(self, index, "scalars"));
    if (dtypes & (dtypes - 1) || dtypes & RK_COMPLEX)
        return RK_FAIL(self->message, RK_INVALID,
                       "%s has the type of a tensor, and needs a shape such as [n]", name);
    into->schema.attr_count++;
    rk_declared_values *values = &into->attr_values[index];
    RK_TRY(read_values(self, !dtypes, values));
    into->attrs[index] = (rk_attr_schema){.name = name,
                                          .dtypes = dtypes,
                                          .type = !dtypes                ? RK_TYPE_STRING
                                                  : dtypes & RK_FLOATS   ? RK_TYPE_FLOAT
                                                  : dtypes & RK_INTEGERS ? RK_TYPE_INT
                                                                         : RK_TYPE_BOOL,
                                          .choices = values->words[0] ? values->words : NULL};
    return RK_OK;
}

static const rk_attr_schema *scalar_named(const rk_prototype *prototype, const char *name) {
    for (size_t i = 0; i < prototype->schema.attr_count; i++)
        if (strcmp(prototype->attrs[i].name, name) == 0)
            return &prototype->attrs[i];
    return NULL;
}

static rk_status read_argument(parser *self) {
    rk_dtypes dtypes = 0;
    bool is_string = word_length(next(self), false) == strlen("string") && accept(self, "string");
    for (rk_dtype dtype; !is_string && (!dtypes || accept(self, "|")); dtypes |= RK_ONLY(dtype))
        RK_TRY(read_dtype(self, &dtype));
    const char *name = NULL;
    RK_TRY(read_name(self, "", "the argument's name", &name));
    bool is_taken = scalar_named(self->into, name) != NULL;
    for (size_t i = 0; i < self->into->schema.input_count; i++)
        is_taken |= strcmp(self->into->inputs[i].name, name) == 0;
    if (is_taken)
        return RK_FAIL(self->message, RK_INVALID, "two arguments are named %s", name);
    return dtypes && accept(self, "[") ? add_tensor(self, name, dtypes) : add_scalar(self, name, dtypes);
}

static rk_status read_result(parser *self) {
    rk_prototype *into = self->into;
    RK_TRY(check_room(self, into->result_count, "results"));
    size_t index = into->result_count++;
    if (*next(self) != '[')
        RK_TRY(read_dtype(self, &into->result_dtypes[index]));
    else if (!into->schema.input_count || into->inputs->flags & RK_OPTIONAL)
        return expected(self, "the result's dtype");
    return accept(self, "[") ? read_shape(self, &into->result_shapes[index])
                             : expected(self, "the result's shape");
}

/* Whether every call gives a value to that size, or with -1 to the "...". */
static bool is_given(const rk_prototype *prototype, int size) {
    for (size_t i = 0; i < prototype->schema.input_count; i++) {
        const rk_declared_shape *shape = &prototype->input_shapes[i];
        bool has = size < 0 && shape->ellipsis >= 0;
        for (int axis = 0; size >= 0 && axis < shape->count; axis++)
            has |= shape->dims[axis].size == size;
        if (has && !(prototype->inputs[i].flags & RK_OPTIONAL))
            return true;
    }
    return size >= 0 && scalar_named(prototype, prototype->sizes[size]);
}

static rk_status check_sizes(const rk_prototype *prototype, rk_message *message) {
    for (size_t i = 0; i < prototype->size_count; i++) {
        const rk_attr_schema *scalar = scalar_named(prototype, prototype->sizes[i]);
        if (!is_given(prototype, (int)i) || (scalar && scalar->type != RK_TYPE_INT))
            return RK_FAIL(message, RK_INVALID,
                           "%s must be an int argument, or an axis of a tensor that is not optional",
                           prototype->sizes[i]);
    }
    for (size_t i = 0; i < prototype->result_count; i++)
        if (prototype->result_shapes[i].ellipsis >= 0 && !is_given(prototype, -1))
            return RK_FAIL(message, RK_INVALID,
                           "a result has \"...\", and no input that is always given has");
    return RK_OK;
}

rk_status rk_prototype_parse(const char *dialect, const char *text, rk_prototype *prototype,
                             rk_message *message) {
    memset(prototype, 0, sizeof *prototype);
    prototype->text = text;
    prototype->schema =
        (rk_schema){.inputs = prototype->inputs, .attrs = prototype->attrs, .prototype = prototype};
    parser self = {.at = text, .into = prototype, .message = message};
    RK_TRY(read_name(&self, dialect, "the operator's name", &prototype->schema.op));
    if (!accept(&self, "("))
        return expected(&self, "'('");
    do
        RK_TRY(read_argument(&self));
    while (accept(&self, ","));
    if (!accept(&self, ")"))
        return expected(&self, "',' or ')'");
    for (bool more = accept(&self, "->"); more; more = accept(&self, ","))
        RK_TRY(read_result(&self));
    if (*next(&self))
        return expected(&self, prototype->result_count ? "',' or the end" : "'->' or the end");
    prototype->schema.least_outputs = prototype->schema.most_outputs =
        prototype->result_count ? prototype->result_count : 1;
    return check_sizes(prototype, message);
}
