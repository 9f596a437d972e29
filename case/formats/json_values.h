/* The values within a Case's JSON: numbers, tensors and attributes. Keys and dtypes may be in any letter
 * case. */
#ifndef RK_CASE_FORMATS_JSON_VALUES_H
#define RK_CASE_FORMATS_JSON_VALUES_H

#include "case/formats/json.h"

typedef struct rk_json_reader {
    rk_arena *arena;
    rk_message *message;
    /* Of tensor attributes so far, whose fills are spelled out before the gate sees them. */
    size_t attr_bytes;
    /* While a tensor of strings or of a coded dtype is read: the dtype that holds it, and, unless the
     * elements are plain integers, what reads one. */
    rk_dtype storage;
    rk_status (*read_code)(struct rk_json_reader *from, json_object *value, rk_array *codes, int64_t index);
} rk_json_reader;

/* Both need a reader called `from`. */
#define REQUIRE(condition, ...)                                                                              \
    do {                                                                                                     \
        if (!(condition))                                                                                    \
            return RK_FAIL(from->message, RK_INVALID, __VA_ARGS__);                                          \
    } while (0)
/* Tries `expression`, and puts the place before the message of a failure. */
#define WITHIN(expression, place, ...)                                                                       \
    REQUIRE((expression) == RK_OK, place ": %s", __VA_ARGS__, from->message->text)

static inline bool is_list(json_object *value) {
    return json_object_is_type(value, json_type_array);
}

/* Sets members[i] to the value of names[i], which end in NULL; a null is as good as absent. */
rk_status rk_json_members(rk_json_reader *from, json_object *object, const char *const *names,
                          json_object **members);
/* One element of `dtype`. Without a `value` it leaves `number` as it is. */
rk_status rk_json_number(rk_json_reader *from, json_object *value, const char *name, rk_dtype dtype,
                         void *number);
rk_status rk_json_string(rk_json_reader *from, json_object *value, const char *name, const char **text);
/* Without an `object` it leaves `array` as it is. */
rk_status rk_json_array(rk_json_reader *from, json_object *object, rk_array *array);
/* A list of tensors and nulls, one tensor, or null for none. */
rk_status rk_json_arrays(rk_json_reader *from, json_object *list, rk_array **arrays, size_t *count);
/* The same as an input, or a value of another kind, or a list of those. */
rk_status rk_json_input(rk_json_reader *from, json_object *value, rk_input *input);
/* `object` may be null. */
rk_status rk_json_attrs(rk_json_reader *from, json_object *object, rk_attr **attrs, size_t *count);

#endif
