#include "harnesses/search/substitute.h"

#include "harnesses/translation.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { MOST_NUMBERS = 192, FEW_VALUES = 16, MOST_STORED = 1024, MOST_ELEMENTS = 1 << 17 };

typedef enum place { DIM, ATTR_ITEM, ELEMENT, RANK, ATTR_LENGTH } place;

/* A whole number in a case. `owner` numbers the tensor or the attribute. */
typedef struct number {
    place place;
    size_t owner, position;
    int64_t value;
} number;

typedef struct numbers {
    rk_array *arrays[RK_MAX_INPUTS];
    size_t array_count;
    number items[MOST_NUMBERS];
    size_t count;
} numbers;

/* The parts of a value that is not dense must agree with each other. */
static size_t dense_arrays(const rk_case *item, rk_array **arrays) {
    size_t count = 0;
    for (const rk_input *input = item->inputs; input < item->inputs + item->input_count; input++)
        for (size_t i = 0; input->kind == RK_VALUE_DENSE && i < input->count && count < RK_MAX_INPUTS; i++)
            if (input->items[i].dtype != RK_NO_DTYPE)
                arrays[count++] = &input->items[i];
    return count;
}

static void add(numbers *all, number found) {
    if (all->count < MOST_NUMBERS)
        all->items[all->count++] = found;
}

static void list_numbers(const rk_case *item, numbers *all) {
    all->array_count = dense_arrays(item, all->arrays);
    all->count = 0;
    for (size_t i = 0; i < item->attr_count; i++) {
        const rk_attr *attr = &item->attrs[i];
        if (attr->kind != RK_ATTR_INT || attr->count > FEW_VALUES)
            continue;
        for (size_t k = 0; k < attr->count; k++)
            add(all, (number){ATTR_ITEM, i, k, attr->ints[k]});
        if (attr->is_list)
            add(all, (number){ATTR_LENGTH, i, 0, (int64_t)attr->count});
    }
    for (size_t i = 0; i < all->array_count; i++) {
        const rk_array *array = all->arrays[i];
        add(all, (number){RANK, i, 0, array->shape.rank});
        for (int axis = 0; axis < array->shape.rank; axis++)
            add(all, (number){DIM, i, (size_t)axis, array->shape.dims[axis]});
        int64_t count = rk_dtype_in(array->dtype, RK_INDICES) ? rk_array_count(array) : 0;
        for (int64_t k = 0; count <= FEW_VALUES && k < count; k++)
            add(all, (number){ELEMENT, i, (size_t)k, rk_array_int(array, k)});
    }
}

/* A large tensor becomes a fill, so that the case stays short. */
static bool reshape(rk_arena *arena, rk_array *array, rk_shape shape) {
    int64_t count = rk_shape_count(&shape);
    if (count < 0 || count > MOST_ELEMENTS)
        return false;
    if (count <= MOST_STORED) {
        *array = rk_array_resized(arena, array, shape);
        return true;
    }
    bool constant = array->constant;
    *array = rk_array_filled(arena, array->dtype, shape,
                             rk_array_count(array) ? rk_array_get(array, 0) : (rk_scalar){0});
    array->constant = constant;
    return true;
}

/* The last dimensions stay. */
static rk_shape with_rank(const rk_shape *old, int rank) {
    rk_shape shape = {.rank = rank};
    for (int back = 1; back <= rank; back++)
        shape.dims[rank - back] = back <= old->rank ? old->dims[old->rank - back] : 1;
    return shape;
}

/* Shapes change in `shapes`, one for each tensor, since only their final size matters. */
static bool set_number(rk_draft *draft, numbers *all, rk_shape *shapes, const number *at, int64_t value) {
    if (at->place == DIM) {
        shapes[at->owner].dims[at->position] = value;
        return value >= 0;
    }
    if (at->place != ATTR_ITEM && at->place != ELEMENT && (value < 0 || value > RK_MAX_RANK))
        return false;
    if (at->place == RANK) {
        shapes[at->owner] = with_rank(&shapes[at->owner], (int)value);
    } else if (at->place == ELEMENT) {
        rk_array *array = all->arrays[at->owner];
        *array = rk_array_unshared(draft->arena, array);
        rk_array_set(array, (int64_t)at->position, (rk_scalar){.sint = value});
    } else {
        rk_attr *attr = &draft->item->attrs[at->owner];
        size_t count = at->place == ATTR_LENGTH ? (size_t)value : attr->count;
        int64_t *ints = RK_NEW(draft->arena, int64_t, count + 1);
        for (size_t i = 0; i < count; i++)
            ints[i] = attr->count ? attr->ints[i % attr->count] : 1;
        if (at->place == ATTR_ITEM)
            ints[at->position] = value;
        attr->ints = ints;
        attr->count = count;
    }
    return true;
}

static bool is_length(const number *at) {
    return at->place >= RANK;
}

/* How the number that was seen may follow from one in the case. */
typedef enum relation { EQUAL, MULTIPLE, OFFSET, RELATIONS } relation;

static bool is_related(const number *at, relation how, int64_t seen, int64_t wanted) {
    enum { MOST_SEEN = 1 << 24, FURTHEST = 1 << 12 };
    if (how == EQUAL)
        return at->value == seen;
    if (is_length(at) || at->value <= 0 || at->value > MOST_SEEN || seen <= 0 || seen > MOST_SEEN ||
        wanted <= 0 || wanted > INT32_MAX || at->value == seen)
        return false;
    if (how == MULTIPLE)
        return seen % at->value == 0 && wanted / (seen / at->value) <= MOST_ELEMENTS;
    return at->value + wanted - seen > 0 && wanted - seen < FURTHEST;
}

static size_t count_related(const numbers *all, relation how, int64_t seen, int64_t wanted) {
    size_t count = 0;
    for (size_t i = 0; i < all->count; i++)
        count += is_related(&all->items[i], how, seen, wanted);
    return count;
}

/* Which other numbers change with the chosen one, since inputs must often agree. */
typedef enum company { ALONE, SAME_AXIS, ALL_EQUAL, ALL_MULTIPLES, COMPANIES } company;

static bool follows(const numbers *all, const number *other, const number *chosen, company who) {
    if (other == chosen || who == ALONE || is_length(other) != is_length(chosen))
        return other == chosen;
    if (who == ALL_MULTIPLES && !is_length(chosen) && chosen->value > 1)
        return other->place != ELEMENT && other->value > 0 && other->value % chosen->value == 0;
    if (other->value != chosen->value)
        return false;
    /* Ones and zeros are equal by chance. */
    if (who != SAME_AXIS && (chosen->value > 1 || is_length(chosen)))
        return true;
    if (other->place != DIM || chosen->place != DIM)
        return other->place == chosen->place && (other->owner == chosen->owner || is_length(chosen));
    return (size_t)all->arrays[other->owner]->shape.rank - other->position ==
           (size_t)all->arrays[chosen->owner]->shape.rank - chosen->position;
}

static bool set_with_company(rk_draft *draft, numbers *all, const number *chosen, int64_t value) {
    rk_shape *shapes = RK_NEW(draft->arena, rk_shape, all->array_count + 1);
    for (size_t i = 0; i < all->array_count; i++)
        shapes[i] = all->arrays[i]->shape;
    company who = (company)rk_choose(draft->choices, COMPANIES);
    for (const number *other = all->items; other < all->items + all->count; other++) {
        int64_t own = value;
        if (follows(all, other, chosen, who) &&
            ((other->value != chosen->value &&
              __builtin_mul_overflow(other->value / chosen->value, value, &own)) ||
             !set_number(draft, all, shapes, other, own)))
            return false;
    }
    for (size_t i = 0; i < all->array_count; i++)
        if (!rk_shape_equal(&shapes[i], &all->arrays[i]->shape) &&
            !reshape(draft->arena, all->arrays[i], shapes[i]))
            return false;
    return true;
}

/* The branch may ask for equality or for either order, so the aim is the number itself or just past it. */
static int64_t aim(rk_draft *draft, int64_t seen, int64_t wanted) {
    if (seen != wanted && rk_one_in(draft, 2))
        return wanted;
    bool rises = seen == wanted ? !rk_one_in(draft, 3) : seen < wanted;
    return (int64_t)((uint64_t)wanted + (rises ? 1 : UINT64_MAX));
}

static bool substitute_integer(rk_draft *draft, int64_t seen, int64_t wanted) {
    numbers all;
    list_numbers(draft->item, &all);
    wanted = aim(draft, seen, wanted);
    static const relation ways[] = {EQUAL, EQUAL, EQUAL, MULTIPLE, MULTIPLE, OFFSET};
    size_t first = rk_choose(draft->choices, RK_COUNT(ways)), count = 0;
    relation how = EQUAL;
    for (size_t i = 0; i < RK_COUNT(ways) && !count; i++) {
        how = ways[(first + i) % RK_COUNT(ways)];
        count = count_related(&all, how, seen, wanted);
    }
    if (!count)
        return false;
    const number *chosen = all.items;
    for (size_t left = rk_choose(draft->choices, count); !is_related(chosen, how, seen, wanted) || left--;)
        chosen++;
    int64_t factor = how == MULTIPLE ? seen / chosen->value : 1;
    int64_t value = how == EQUAL      ? wanted
                    : how == MULTIPLE ? (wanted + (wanted > seen ? factor - 1 : 0)) / factor
                                      : chosen->value + wanted - seen;
    return value != chosen->value && set_with_company(draft, &all, chosen, value);
}

static bool is_same_real(double one, double other) {
    return one == other || (float)one == (float)other;
}

/* Without a draft it only tells whether the case has `seen`. */
static bool substitute_real(rk_draft *draft, const rk_case *item, double seen, double wanted) {
    bool found = false;
    for (rk_attr *attr = item->attrs; attr < item->attrs + item->attr_count; attr++) {
        if (attr->kind != RK_ATTR_FLOAT || attr->count != 1 || !is_same_real(attr->floats[0], seen))
            continue;
        if (draft && (!found || rk_one_in(draft, 2)))
            attr->floats = rk_arena_copy(draft->arena, &wanted, sizeof wanted);
        found = true;
    }
    rk_array *arrays[RK_MAX_INPUTS];
    for (size_t i = 0, count = dense_arrays(item, arrays); i < count; i++) {
        rk_array *array = arrays[i];
        int64_t elements = rk_dtype_in(array->dtype, RK_FLOATS) ? rk_array_count(array) : 0;
        for (int64_t k = 0; elements <= MOST_STORED && k < elements && k < FEW_VALUES; k++) {
            if (!is_same_real(rk_array_real(array, k), seen))
                continue;
            if (draft && (!found || rk_one_in(draft, 2))) {
                *array = rk_array_unshared(draft->arena, array);
                rk_array_set(array, k, (rk_scalar){.real = wanted});
            }
            found = true;
        }
    }
    return found;
}

static double aim_at_real(rk_draft *draft, double seen, double wanted) {
    if (seen != wanted && rk_one_in(draft, 2))
        return wanted;
    double step = fmax(fabs(wanted) / 2, 0.25);
    return (float)(seen < wanted || (seen == wanted && rk_one_in(draft, 2)) ? wanted + step : wanted - step);
}

static bool is_word(const char *text, size_t length) {
    for (size_t i = 0; i < length; i++)
        if (!isalnum((unsigned char)text[i]) && text[i] != '_')
            return false;
    return length > 0 && length <= RK_LONGEST_WORD;
}

/* Code compares a short literal inline: the lengths first, and then a few letters at a time, as integers.
 * `to` has room for a word. */
static bool respell(const char *old, const rk_comparison *wish, char *to) {
    /* All different, so that the next comparison tells which of them it has read. */
    static const char padding[] = "qjzxkvwQJZXKVWbfghyBFGHY0123456";
    size_t length = strlen(old);
    const void *seen = &wish->integers[0], *wanted = &wish->integers[1];
    if (wish->kind == RK_COMPARED_WORD) {
        memcpy(to, wish->word, sizeof wish->word);
        return true;
    }
    const char *piece = is_word(wanted, wish->size) ? memmem(old, length, seen, wish->size) : NULL;
    if (piece) {
        memcpy(to, old, length + 1);
        memcpy(to + (piece - old), wanted, wish->size);
        return true;
    }
    if (wish->size < 4 || !wish->is_constant || wish->integers[0] != (int64_t)length ||
        wish->integers[1] <= 0 || wish->integers[1] > RK_LONGEST_WORD)
        return false;
    memcpy(to, padding, (size_t)wish->integers[1]);
    to[wish->integers[1]] = '\0';
    return true;
}

/* Only a word is replaced, and only by a word: any other string could be a path or an address. Without a
 * draft it only counts the attributes that could change. */
static size_t substitute_word(rk_draft *draft, const rk_case *item, const rk_comparison *wish) {
    size_t count = 0,
           chosen = draft ? rk_choose(draft->choices, substitute_word(NULL, item, wish)) : SIZE_MAX;
    for (rk_attr *attr = item->attrs; attr < item->attrs + item->attr_count; attr++) {
        char word[RK_LONGEST_WORD + 1];
        if (attr->kind != RK_ATTR_STRING || !attr->count || strcmp(attr->name, RK_VIA) == 0 ||
            !is_word(attr->strings[0], strlen(attr->strings[0])) || !respell(attr->strings[0], wish, word) ||
            strcmp(word, attr->strings[0]) == 0 || count++ != chosen)
            continue;
        const char **strings = rk_arena_copy(draft->arena, attr->strings, attr->count * sizeof *strings);
        strings[0] = rk_arena_string(draft->arena, word);
        attr->strings = strings;
    }
    return count;
}

unsigned rk_substitutions(const rk_case *item, const rk_comparison *wish) {
    enum { MOST = 8 };
    if (wish->kind == RK_COMPARED_REALS)
        return isfinite(wish->reals[1]) && substitute_real(NULL, item, wish->reals[0], 0) ? 3 : 0;
    size_t count = 2 * substitute_word(NULL, item, wish);
    if (wish->kind == RK_COMPARED_INTEGERS && wish->size > 1) {
        numbers all;
        list_numbers(item, &all);
        for (relation how = EQUAL; how < RELATIONS; how++) {
            size_t related = count_related(&all, how, wish->integers[0], wish->integers[1]);
            count += how == OFFSET ? related > 0 : how == EQUAL && related ? related + 2 : related;
        }
    }
    return count < MOST ? (unsigned)count : MOST;
}

bool rk_substitute(rk_draft *draft, const rk_comparison *wish) {
    if (wish->kind == RK_COMPARED_REALS)
        return substitute_real(draft, draft->item, wish->reals[0],
                               aim_at_real(draft, wish->reals[0], wish->reals[1]));
    bool may_be_number = wish->kind == RK_COMPARED_INTEGERS && wish->size > 1;
    if (substitute_word(NULL, draft->item, wish) && (!may_be_number || rk_one_in(draft, 2)))
        return substitute_word(draft, draft->item, wish) > 0;
    return may_be_number && substitute_integer(draft, wish->integers[0], wish->integers[1]);
}
