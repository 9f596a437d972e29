/* The decoder and the mutator. */
#include "tests/conformance/rig.h"

#include <math.h>

enum { SEED = 5 };

static void assert_is_case_of(const rk_subject *subject, const rk_case *item) {
    assert_int_equal(rk_case_check(item, NULL), RK_OK);
    assert_string_equal(item->op, subject->op);
}

static void assert_decodes(const rk_subject *subject, rk_bytes bytes) {
    RK_SCOPED_ARENA(arena);
    rk_case item = rk_decode(&arena, subject, bytes), again = rk_decode(&arena, subject, bytes);
    assert_is_case_of(subject, &item);
    assert_same_case(&item, &again);
    again = rk_decode(&arena, subject, rk_case_pack(&arena, &item));
    assert_same_case(&item, &again);
}

static void every_byte_string_is_one_case(void **state) {
    (void)state;
    print_message("seed %d\n", SEED);
    rk_choices choices = rk_choices_of_seed(SEED);
    for (rk_subject each = {0}; next_subject(&each);) {
        RK_SCOPED_ARENA(arena);
        uint8_t same[300];
        for (int byte = 0; byte < 256; byte += 17)
            assert_decodes(&each, (rk_bytes){memset(same, byte, sizeof same), sizeof same});
        for (size_t size = 0; size < 120; size += 2)
            assert_decodes(&each, random_bytes(&arena, &choices, size));
        rk_case item = any_case(&arena, &each, SEED);
        rk_bytes packed = rk_case_pack(&arena, &item);
        assert_decodes(&each, (rk_bytes){packed.data, packed.size - 2});
        assert_decodes(&each, bytes_of_file(&arena, "tests/frozen/version-1.pb"));
    }
}

/* A stored Case may hold anything that the gate allows, whatever its operator. */
static rk_bytes strange_parent(rk_arena *arena, const rk_subject *subject) {
    rk_case item;
    assert_int_equal(rk_case_unpack(arena, bytes_of_file(arena, "tests/frozen/version-1.pb"), &item, NULL),
                     RK_OK);
    item.op = subject->op;
    return rk_case_pack(arena, &item);
}

static void assert_has_sibling(rk_arena *arena, const rk_subject *subject, const rk_case *item,
                               uint64_t seed) {
    rk_bytes before = rk_case_pack(arena, item);
    rk_case sibling = rk_sibling(arena, subject, item, seed), again = rk_sibling(arena, subject, item, seed);
    assert_is_case_of(subject, &sibling);
    assert_same_case(&sibling, &again);
    assert_true(same_bytes(rk_case_pack(arena, item), before));
}

static void children_pass_the_gate_and_follow_their_seed(void **state) {
    (void)state;
    for (rk_subject each = {0}; next_subject(&each);) {
        RK_SCOPED_ARENA(arena);
        rk_bytes parents[] = {bytes_of_text(""), strange_parent(&arena, &each)};
        for (uint64_t turn = 0; turn < 40; turn++) {
            uint64_t seed = rk_hash(turn, each.op, strlen(each.op));
            rk_bytes parent = parents[turn % 2], other = parents[1 - turn % 2];
            rk_case twins[2];
            for (size_t i = 0; i < 2; i++)
                twins[i] = turn % 5 ? rk_mutant(&arena, &each, NULL, parent, seed)
                                    : rk_crossover(&arena, &each, parent, other, seed);
            assert_is_case_of(&each, twins);
            assert_same_case(&twins[0], &twins[1]);
            assert_true(!twins->expected.count && !twins->transformation_count);
            assert_has_sibling(&arena, &each, twins, seed);
            parents[0] = rk_case_pack(&arena, twins);
        }
    }
}

static void a_case_is_handed_over_within_the_buffer(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    rk_subject subject = rk_subject_of(rk_operator_find("min"));
    rk_case item = plain_case(&arena, &subject, SEED);
    rk_bytes packed = rk_case_pack(&arena, &item);
    for (size_t capacity = 0; capacity <= packed.size; capacity++) {
        uint8_t *buffer = rk_arena_take(&arena, capacity);
        rk_bytes handed = {buffer, rk_hand_over(&arena, &item, buffer, capacity)};
        assert_in_range(handed.size, capacity > 0, capacity);
        assert_int_equal(same_bytes(handed, packed), capacity == packed.size);
    }
}

/* clang-format off */
#define FEATURES(X) \
    X(SCALAR) X(EMPTY) X(WRONG_RANK) X(MISMATCHED) X(BROADCAST) X(EVERY_DTYPE) X(STRIDES) X(OFFSET) \
    X(VECTOR_WIDTHS) X(NEGATIVE_AXIS) X(AXIS_TOO_LOW) X(AXIS_TOO_HIGH) X(NEGATIVE_INDEX) X(INDEX_TOO_LOW) \
    X(INDEX_TOO_HIGH) X(OVERFLOWING_PRODUCT) X(NOT_A_NUMBER) X(PLUS_INFINITY) X(MINUS_INFINITY) X(DENORMAL) \
    X(LEAST_INTEGER) X(GREATEST_INTEGER)
/* clang-format on */
#define AS_NUMBER(name) name,
#define AS_TEXT(name) #name,
enum { FEATURES(AS_NUMBER) FEATURE_COUNT };

typedef struct census {
    bool seen[FEATURE_COUNT], widths[66];
    rk_dtypes dtypes;
} census;

static void survey_array(census *all, const rk_array *array) {
    bool *seen = all->seen;
    rk_shape filled = array->shape;
    for (int axis = 0; axis < filled.rank; axis++)
        filled.dims[axis] += filled.dims[axis] == 0;
    all->dtypes |= RK_ONLY(array->dtype);
    if (filled.rank && filled.dims[filled.rank - 1] < (int64_t)RK_COUNT(all->widths))
        all->widths[filled.dims[filled.rank - 1]] = true;
    seen[SCALAR] |= filled.rank == 0;
    seen[EMPTY] |= rk_array_count(array) == 0;
    seen[STRIDES] |= array->has_strides && rk_array_span(array) - array->offset > rk_array_count(array);
    seen[OFFSET] |= array->offset > 0;
    seen[OVERFLOWING_PRODUCT] |= rk_shape_count(&filled) < 0;
    for (int64_t i = 0; i < rk_array_stored(array); i++) {
        double real = rk_array_real(array, i);
        seen[NOT_A_NUMBER] |= isnan(real) != 0;
        seen[PLUS_INFINITY] |= real == INFINITY;
        seen[MINUS_INFINITY] |= real == -INFINITY;
        seen[DENORMAL] |= real != 0 && fabs(real) < rk_dtype_tiny(array->dtype);
        seen[LEAST_INTEGER] |= array->dtype == RK_INT64 && rk_array_int(array, i) == INT64_MIN;
        seen[GREATEST_INTEGER] |= array->dtype == RK_INT64 && rk_array_int(array, i) == INT64_MAX;
    }
}

static void survey_gather(bool *seen, const rk_array *data, const rk_array *indices, int64_t axis) {
    int rank = data->shape.rank;
    seen[WRONG_RANK] |= indices->shape.rank != rank;
    seen[AXIS_TOO_LOW] |= rank && axis < -rank;
    seen[AXIS_TOO_HIGH] |= rank && axis == rank;
    if (axis < -rank || axis >= rank || !rk_dtype_in(indices->dtype, RK_INDICES))
        return;
    seen[NEGATIVE_AXIS] |= axis < 0;
    int64_t extent = data->shape.dims[axis < 0 ? axis + rank : axis];
    for (int64_t i = 0; extent && i < rk_array_stored(indices); i++) {
        int64_t index = rk_array_int(indices, i);
        seen[index < -extent ? INDEX_TOO_LOW
             : index < 0     ? NEGATIVE_INDEX
                             : INDEX_TOO_HIGH] |= index < 0 || index == extent;
    }
}

static void survey(census *all, const rk_case *item) {
    const rk_array *first = rk_case_input(item, 0), *second = rk_case_input(item, 1);
    if (!first || !second)
        return;
    survey_array(all, first);
    survey_array(all, second);
    rk_shape joined;
    if (strcmp(item->op, "onnx::GatherElements") == 0)
        survey_gather(all->seen, first, second, rk_case_int(item, "axis", 0));
    else if (!rk_shape_equal(&first->shape, &second->shape))
        all->seen[rk_shape_broadcast(&first->shape, &second->shape, &joined) ? BROADCAST : MISMATCHED] = true;
}

static void assert_reaches_everything(bool mutating) {
    census all = {0};
    rk_choices choices = rk_choices_of_seed(SEED);
    for (uint64_t turn = 0; turn < 8000; turn++) {
        RK_SCOPED_ARENA(arena);
        rk_subject subject = rk_subject_of(rk_operator_find(turn % 2 ? "min" : "gather_elements"));
        rk_bytes bytes = random_bytes(&arena, &choices, mutating ? 0 : 100);
        rk_case item =
            mutating ? rk_mutant(&arena, &subject, NULL, bytes, turn) : rk_decode(&arena, &subject, bytes);
        survey(&all, &item);
    }
    all.seen[EVERY_DTYPE] = all.dtypes == RK_ALL_DTYPES;
    all.seen[VECTOR_WIDTHS] = true;
    for (size_t width = 4; width <= 64; width *= 2)
        all.seen[VECTOR_WIDTHS] &= all.widths[width - 1] && all.widths[width] && all.widths[width + 1];
    for (size_t i = 0; i < FEATURE_COUNT; i++)
        if (!all.seen[i])
            fail_msg("%s was not reached", ((const char *[]){FEATURES(AS_TEXT)})[i]);
}

static void plain_bytes_reach_every_kind_of_input(void **state) {
    (void)state;
    assert_reaches_everything(false);
}

static void the_mutator_reaches_every_kind_of_input(void **state) {
    (void)state;
    assert_reaches_everything(true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_byte_string_is_one_case),
        cmocka_unit_test(children_pass_the_gate_and_follow_their_seed),
        cmocka_unit_test(a_case_is_handed_over_within_the_buffer),
        cmocka_unit_test(plain_bytes_reach_every_kind_of_input),
        cmocka_unit_test(the_mutator_reaches_every_kind_of_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
