#include "harnesses/search/reported.h"

#include "harnesses/generate/choices.h"
#include "harnesses/search/large.h"

#include <math.h>
#include <string.h>

enum { MOST_FOR_A_SIGNATURE = 8 };
/* The bits of a case's circumstances. */
enum {
    STRIDED,
    EMPTY,
    NOT_FINITE,
    VAST_VALUE,
    TINY_VALUE,
    NEGATIVE,
    LONG,
    FIRST_INPUT,
    FIRST_ATTR = FIRST_INPUT + 16,
    BITS = 64
};

static uint64_t bit(bool is_set, uint64_t place) {
    return (uint64_t)is_set << place;
}

static uint64_t circumstances_of_array(const rk_array *array) {
    uint64_t found = bit(array->has_strides, STRIDED) | bit(!rk_array_count(array), EMPTY) |
                     bit(rk_array_count(array) > 4, LONG);
    if (!rk_dtype_in(array->dtype, RK_FLOATS))
        return found;
    double vast = sqrt(rk_dtype_huge(array->dtype));
    for (int64_t i = 0, count = rk_array_count(array) ? rk_array_stored(array) : 0; i < count; i++) {
        double size = fabs(rk_array_real(array, i));
        found |= isfinite(size) ? bit(size > vast, VAST_VALUE) : bit(true, NOT_FINITE);
        found |= bit(size > 0 && size * vast < 1, TINY_VALUE) | bit(rk_array_real(array, i) < 0, NEGATIVE);
    }
    return found;
}

/* A switch that is off counts as not given, and each word of a mode as an attribute of its own. */
static uint64_t circumstances_of_attr(const rk_attr *attr) {
    bool is_one = attr->count == 1 && !attr->is_list;
    bool is_off = is_one && (attr->kind == RK_ATTR_INT || attr->kind == RK_ATTR_BOOL) && !attr->ints[0];
    uint64_t hash = rk_hash(0, attr->name, strlen(attr->name));
    if (is_one && attr->kind == RK_ATTR_STRING)
        hash = rk_hash(hash, attr->strings[0], strlen(attr->strings[0]));
    return bit(!is_off && attr->kind != RK_ATTR_NONE, FIRST_ATTR + hash % (BITS - FIRST_ATTR));
}

static uint64_t circumstances_of(const rk_case *item) {
    uint64_t found = 0;
    for (size_t i = 0; i < item->input_count; i++)
        for (size_t k = 0; k < item->inputs[i].count; k++)
            found |= bit(true, FIRST_INPUT + i % (FIRST_ATTR - FIRST_INPUT)) |
                     circumstances_of_array(&item->inputs[i].items[k]);
    for (size_t i = 0; i < item->attr_count; i++)
        found |= circumstances_of_attr(&item->attrs[i]);
    return found;
}

bool rk_note_wrong_case(rk_reported *reported, const char *signature, const rk_case *item) {
    /* The triage of a large case takes seconds, so one stands for all. */
    uint64_t circumstances = rk_case_is_large(item) ? 0 : circumstances_of(item);
    uint64_t hash = rk_hash(0, signature, strlen(signature));
    size_t room = sizeof reported->cases / sizeof *reported->cases, alike = 0;
    for (size_t i = 0; i < reported->count && i < room; i++)
        if (reported->cases[i].signature == hash &&
            (!(reported->cases[i].circumstances & ~circumstances) || ++alike == MOST_FOR_A_SIGNATURE))
            return false;
    size_t place = reported->count++ % room;
    reported->cases[place].signature = hash;
    reported->cases[place].circumstances = circumstances;
    return true;
}
