#include "case/sparse.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* A dense tensor as batches of matrices of blocks. In COO there is one batch, each row is an entry's place,
 * and there is one column. */
typedef struct grid {
    int batch_rank, dense_axis;
    int64_t batches, rows, columns; /* the last two count blocks */
    int64_t block[2];
    int64_t cell; /* elements in the dense axes */
    bool by_column;
} grid;

static bool is_compressed(rk_value_kind kind) {
    return kind != RK_VALUE_SPARSE;
}

static bool is_blocked(rk_value_kind kind) {
    return rk_value_kind_in(kind, RK_BLOCKED_VALUES);
}

static const rk_array *values_of(rk_value_kind kind, const rk_array *parts) {
    return &parts[is_compressed(kind) ? 2 : 1];
}

/* Counts that overflow are -1, which only an empty tensor can have. */
static grid grid_of(rk_value_kind kind, const rk_sparsity *sparsity, const rk_shape *shape) {
    int least = is_compressed(kind) ? 2 : 0, axis = shape->rank - sparsity->dense_rank;
    grid at = {.dense_axis = axis < least ? least : axis, .batches = 1, .columns = 1, .block = {1, 1}};
    at.cell = rk_shape_product(shape, at.dense_axis, shape->rank);
    at.rows = rk_shape_product(shape, 0, at.dense_axis);
    if (!is_compressed(kind))
        return at;
    at.batch_rank = at.dense_axis - 2;
    at.batches = rk_shape_product(shape, 0, at.batch_rank);
    for (int i = 0; i < 2 && is_blocked(kind); i++)
        if (sparsity->block[i] > 0 && shape->dims[at.batch_rank + i] % sparsity->block[i] == 0)
            at.block[i] = sparsity->block[i];
    at.rows = shape->dims[at.batch_rank] / at.block[0];
    at.columns = shape->dims[at.batch_rank + 1] / at.block[1];
    at.by_column = kind == RK_VALUE_SPARSE_CSC || kind == RK_VALUE_SPARSE_BSC;
    return at;
}

/* How many rows or columns are compressed, and how long each is. */
static int64_t lines_of(const grid *at) {
    return at->by_column ? at->columns : at->rows;
}

static int64_t line_length(const grid *at) {
    return at->by_column ? at->rows : at->columns;
}

/* The position in the dense tensor of an element of an entry. */
static int64_t position_of(const grid *at, int64_t batch, int64_t line, int64_t place, int64_t element) {
    int64_t run = at->block[1] * at->cell;
    int64_t row = (batch * at->rows + (at->by_column ? place : line)) * at->block[0] + element / run;
    return (row * at->columns + (at->by_column ? line : place)) * run + element % run;
}

static int64_t entry_size(const grid *at) {
    return at->block[0] * at->block[1] * at->cell;
}

static const void *address_of(const rk_array *array, int64_t position) {
    return (const char *)array->values +
           (array->is_fill ? 0 : (size_t)position * rk_dtype_size(array->dtype));
}

static bool is_zero(const rk_array *array, int64_t position) {
    static const char zeros[16];
    return memcmp(address_of(array, position), zeros, rk_dtype_size(array->dtype)) == 0;
}

static void copy_element(rk_array *to, int64_t position, const rk_array *from, int64_t source) {
    memcpy((void *)address_of(to, position), address_of(from, source), rk_dtype_size(to->dtype));
}

static rk_shape shape_in(const rk_array *list) {
    rk_shape shape = {.rank = (int)rk_array_count(list)};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = rk_array_int(list, axis);
    return shape;
}

/* The leading axes of `shape`, and one more. */
static rk_shape with_last(const rk_shape *shape, int rank, int64_t last) {
    rk_shape result = *shape;
    result.dims[rank] = last;
    result.rank = rank + 1;
    return result;
}

static rk_shape values_shape(rk_value_kind kind, const grid *at, const rk_shape *shape, int64_t entries) {
    rk_shape result = with_last(shape, at->batch_rank, entries);
    for (int i = 0; i < 2 && is_blocked(kind); i++)
        result.dims[result.rank++] = at->block[i];
    for (int axis = at->dense_axis; axis < shape->rank; axis++)
        result.dims[result.rank++] = shape->dims[axis];
    return result;
}

rk_sparsity rk_sparsity_of(rk_value_kind kind, const rk_array *parts) {
    const rk_shape *values = &values_of(kind, parts)->shape;
    int leading = is_compressed(kind) ? parts->shape.rank : 1, blocks = is_blocked(kind) ? 2 : 0;
    rk_sparsity sparsity = {values->rank - leading - blocks, {1, 1}, parts->dtype};
    for (int i = 0; i < blocks && sparsity.dense_rank >= 0; i++)
        sparsity.block[i] = values->dims[leading + i];
    return sparsity;
}

static rk_status expect_shape(rk_value_kind kind, const rk_array *parts, size_t part, rk_shape wanted,
                              rk_message *message) {
    if (rk_shape_equal(&parts[part].shape, &wanted))
        return RK_OK;
    return RK_FAIL(message, RK_INVALID, "%s has shape %s, where the other parts need %s",
                   rk_value_forms[kind].parts[part], rk_shape_format(&parts[part].shape).text,
                   rk_shape_format(&wanted).text);
}

rk_status rk_sparse_fits(rk_value_kind kind, const rk_array *parts, rk_message *message) {
    const rk_array *values = values_of(kind, parts), *list = values + 1;
    if (list->shape.rank != 1 || list->shape.dims[0] >= RK_MAX_RANK)
        return RK_FAIL(message, RK_INVALID, "shape must be a list of fewer than %d sizes", RK_MAX_RANK);
    rk_shape shape = shape_in(list);
    for (int axis = 0; axis < shape.rank; axis++)
        if (shape.dims[axis] < 0 || (shape.dims[axis] == INT64_MAX && is_compressed(kind)))
            return RK_FAIL(message, RK_INVALID, "shape holds %" PRId64, shape.dims[axis]);
    rk_sparsity sparsity = rk_sparsity_of(kind, parts);
    if (sparsity.dense_rank < 0 || shape.rank - sparsity.dense_rank < (is_compressed(kind) ? 2 : 0))
        return RK_FAIL(message, RK_INVALID, "values has rank %d, which does not fit the indices and shape %s",
                       values->shape.rank, rk_shape_format(&shape).text);
    grid at = grid_of(kind, &sparsity, &shape);
    int64_t entries = at.batch_rank < values->shape.rank ? values->shape.dims[at.batch_rank] : 0;
    RK_TRY(expect_shape(kind, parts, (size_t)(values - parts), values_shape(kind, &at, &shape, entries),
                        message));
    if (!is_compressed(kind))
        return expect_shape(kind, parts, 0, RK_SHAPE(entries, at.dense_axis), message);
    if (parts[0].dtype != parts[1].dtype)
        return RK_FAIL(message, RK_INVALID, "compressed_indices and plain_indices differ in dtype");
    RK_TRY(expect_shape(kind, parts, 0, with_last(&shape, at.batch_rank, lines_of(&at) + 1), message));
    return expect_shape(kind, parts, 1, with_last(&shape, at.batch_rank, entries), message);
}

static rk_status check_range(const char *part, int64_t index, int64_t size, rk_message *message) {
    if (index >= 0 && index < size)
        return RK_OK;
    return RK_FAIL(message, RK_INVALID, "%s holds %" PRId64 ", which is out of range for a size of %" PRId64,
                   part, index, size);
}

static rk_status check_batch(const grid *at, const rk_array *parts, int64_t batch, rk_message *message) {
    int64_t entries = parts[1].shape.dims[at->batch_rank], first = batch * (lines_of(at) + 1);
    if (rk_array_int(parts, first) != 0 || rk_array_int(parts, first + lines_of(at)) != entries)
        return RK_FAIL(message, RK_INVALID,
                       "compressed_indices does not go from 0 to the number of entries, %" PRId64, entries);
    for (int64_t line = 0; line < lines_of(at); line++) {
        int64_t start = rk_array_int(parts, first + line), end = rk_array_int(parts, first + line + 1);
        if (end < start || end > entries)
            return RK_FAIL(message, RK_INVALID, "compressed_indices falls");
        for (int64_t i = start, before = -1; i < end; i++) {
            int64_t place = rk_array_int(&parts[1], batch * entries + i);
            RK_TRY(check_range("plain_indices", place, line_length(at), message));
            if (place <= before)
                return RK_FAIL(message, RK_INVALID, "plain_indices does not rise within a %s",
                               at->by_column ? "column" : "row");
            before = place;
        }
    }
    return RK_OK;
}

/* Indices have to be able to name each place, whether or not an entry is there. */
static bool needs_wide_indices(const rk_shape *shape, const grid *at) {
    bool is_long = false;
    for (int axis = at->batch_rank; axis < at->dense_axis; axis++)
        is_long |= shape->dims[axis] > INT32_MAX;
    return is_long;
}

rk_status rk_sparse_check(rk_value_kind kind, const rk_array *parts, rk_message *message) {
    RK_TRY(rk_sparse_fits(kind, parts, message));
    rk_shape shape = shape_in(values_of(kind, parts) + 1);
    rk_sparsity sparsity = rk_sparsity_of(kind, parts);
    grid at = grid_of(kind, &sparsity, &shape);
    if (parts->dtype == RK_INT32 && needs_wide_indices(&shape, &at))
        return RK_FAIL(message, RK_INVALID, "its indices are int32, and a size does not fit that");
    for (int64_t i = 0, count = is_compressed(kind) ? 0 : rk_array_count(parts); i < count;
         i += at.dense_axis)
        for (int axis = 0; axis < at.dense_axis; axis++)
            RK_TRY(check_range("indices", rk_array_int(parts, i + axis), shape.dims[axis], message));
    for (int64_t batch = 0; is_compressed(kind) && batch < at.batches; batch++)
        RK_TRY(check_batch(&at, parts, batch, message));
    return RK_OK;
}

double rk_sparse_bytes(rk_value_kind kind, const rk_sparsity *sparsity, const rk_array *dense) {
    if (dense->shape.rank >= RK_MAX_RANK)
        return INFINITY;
    grid at = grid_of(kind, sparsity, &dense->shape);
    double ends = is_compressed(kind) ? ((double)lines_of(&at) + 1) * fmax((double)at.batches, 1) : 0;
    return at.batches < 0
               ? INFINITY
               : 8 * (ends + RK_MAX_RANK + (double)rk_array_count(dense) * (dense->shape.rank + 2));
}

static bool has_entry(const grid *at, const rk_array *dense, int64_t line, int64_t place) {
    for (int64_t batch = 0; batch < at->batches; batch++)
        for (int64_t i = 0; i < entry_size(at); i++)
            if (!is_zero(dense, position_of(at, batch, line, place, i)))
                return true;
    return false;
}

static void set_int(rk_array *array, int64_t position, int64_t value) {
    rk_array_set(array, position, (rk_scalar){.sint = value});
}

void rk_sparse_store(rk_arena *arena, rk_value_kind kind, const rk_sparsity *sparsity, const rk_array *dense,
                     rk_array *parts) {
    const rk_shape *shape = &dense->shape;
    grid at = grid_of(kind, sparsity, shape);
    int64_t lines = rk_array_count(dense) ? lines_of(&at) : 0, length = line_length(&at), entries = 0;
    for (int64_t i = 0; i < lines * length; i++)
        entries += has_entry(&at, dense, i / length, i % length);
    rk_array *values = (rk_array *)values_of(kind, parts);
    values[0] = rk_array_new(arena, dense->dtype, values_shape(kind, &at, shape, entries));
    values[1] = rk_array_of_ints(arena, RK_INT64, RK_SHAPE(shape->rank), shape->dims);
    rk_dtype indices = needs_wide_indices(shape, &at) ? RK_INT64 : sparsity->indices;
    parts[0] = rk_array_new(arena, indices,
                            is_compressed(kind) ? with_last(shape, at.batch_rank, lines_of(&at) + 1)
                                                : RK_SHAPE(entries, at.dense_axis));
    if (is_compressed(kind))
        parts[1] = rk_array_new(arena, indices, with_last(shape, at.batch_rank, entries));
    for (int64_t i = 0, entry = 0; i < lines * length; i++) {
        int64_t line = i / length, place = i % length;
        bool is_entry = has_entry(&at, dense, line, place);
        for (int64_t batch = 0; batch < at.batches; batch++) {
            int64_t stored = batch * entries + entry;
            for (int64_t k = 0; is_entry && k < entry_size(&at); k++)
                copy_element(values, stored * entry_size(&at) + k, dense,
                             position_of(&at, batch, line, place, k));
            if (is_compressed(kind))
                set_int(parts, batch * (lines + 1) + line + 1, entry + is_entry);
            if (is_compressed(kind) && is_entry)
                set_int(&parts[1], stored, place);
        }
        for (int axis = at.dense_axis; !is_compressed(kind) && is_entry && axis-- > 0;) {
            set_int(parts, entry * at.dense_axis + axis, line % shape->dims[axis]);
            line /= shape->dims[axis];
        }
        entry += is_entry;
    }
}

static bool add_element(rk_array *to, int64_t position, const rk_array *from, int64_t source) {
    if (is_zero(to, position))
        copy_element(to, position, from, source);
    else if (!is_zero(from, source)) {
        double left = rk_array_real(to, position), right = rk_array_real(from, source), sum = left + right;
        rk_array_set(to, position, rk_scalar_from_real(to->dtype, sum));
        return rk_dtype_in(to->dtype, RK_NUMBERS) && left * right > 0 && fabs(sum) < 0x1p52 &&
               rk_array_real(to, position) == sum && sum - left == right && sum - right == left;
    }
    return true;
}

bool rk_sparse_densify(rk_arena *arena, rk_value_kind kind, const rk_array *parts, rk_array *dense) {
    if (rk_sparse_check(kind, parts, NULL) != RK_OK)
        return false;
    const rk_array *values = values_of(kind, parts);
    rk_shape shape = shape_in(values + 1);
    if ((uint64_t)rk_shape_count(&shape) > RK_MOST_DENSIFIED)
        return false;
    rk_sparsity sparsity = rk_sparsity_of(kind, parts);
    grid at = grid_of(kind, &sparsity, &shape);
    *dense = rk_array_new(arena, values->dtype, shape);
    int64_t entries = rk_array_count(values) ? values->shape.dims[at.batch_rank] : 0;
    for (int64_t batch = 0; entries && batch < at.batches; batch++)
        for (int64_t entry = 0, line = 0; entry < entries; entry++) {
            int64_t stored = batch * entries + entry, place = 0;
            if (is_compressed(kind)) {
                while (rk_array_int(parts, batch * (lines_of(&at) + 1) + line + 1) <= entry)
                    line++;
                place = rk_array_int(&parts[1], stored);
            } else {
                line = 0;
                for (int axis = 0; axis < at.dense_axis; axis++)
                    line = line * shape.dims[axis] + rk_array_int(parts, entry * at.dense_axis + axis);
            }
            for (int64_t k = 0; k < entry_size(&at); k++)
                if (!add_element(dense, position_of(&at, batch, line, place, k), values,
                                 stored * entry_size(&at) + k))
                    return false;
        }
    return true;
}

static bool is_plain_copy(const rk_array *array, const rk_array *plain) {
    if (array->dtype != plain->dtype || !rk_shape_equal(&array->shape, &plain->shape) || array->has_strides ||
        array->offset || array->constant || array->is_fill)
        return false;
    for (int64_t i = 0, count = rk_array_count(array); i < count; i++)
        if (memcmp(address_of(array, i), address_of(plain, i), rk_dtype_size(array->dtype)) != 0)
            return false;
    return true;
}

bool rk_sparse_outline(rk_arena *arena, rk_value_kind kind, const rk_sparsity *sparsity,
                       const rk_array *parts, rk_array *dense) {
    if (sparsity->dense_rank < 0 || !rk_sparse_densify(arena, kind, parts, dense) ||
        rk_sparse_bytes(kind, sparsity, dense) > (double)RK_MAX_BYTES)
        return false;
    rk_array again[RK_MOST_NAMED_PARTS];
    rk_sparse_store(arena, kind, sparsity, dense, again);
    for (size_t i = 0; i < rk_value_forms[kind].count; i++)
        if (!is_plain_copy(&parts[i], &again[i]))
            return false;
    return true;
}
