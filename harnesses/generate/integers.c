/* Integers that describe the tensors of a geometry: axes, shapes, windows, slices. */
#include "harnesses/generate/geometry.h"

static void push(rk_integers *list, int64_t value) {
    if (list->count < RK_GEOMETRY_LIST)
        list->values[list->count++] = value;
}

static void push_dims(rk_integers *list, const rk_shape *shape, int first, int end) {
    for (int axis = first < 0 ? 0 : first; axis < end && axis < shape->rank; axis++)
        push(list, shape->dims[axis]);
}

static bool has_window(const rk_geometry *geometry) {
    return geometry->roles & (RK_ROLES(KERNEL) | RK_ROLES(FILTER) | RK_ROLES(DILATION));
}

static int64_t pick_count(const rk_geometry *geometry) {
    rk_draft *draft = geometry->draft;
    switch (rk_choose(draft->choices, 8)) {
    case 0:
    case 1:
        return 1;
    case 2:
    case 3:
        return geometry->parts;
    case 4:
        return rk_geometry_dim(geometry, geometry->axes[0]);
    case 5:
        return rk_pick(draft, 1, rk_geometry_dim(geometry, -1));
    case 6:
        return rk_geometry_dim(geometry, rk_pick(draft, 0, geometry->main.rank - 1));
    default:
        return rk_pick_extent(draft, 64);
    }
}

static int64_t pick_extent(const rk_geometry *geometry) {
    if (geometry->pattern == RK_PATTERN_RECURRENT)
        return rk_geometry_dim(geometry, geometry->style->recurrent_weights == RK_WEIGHTS_JOINED ? 0 : -1);
    return rk_geometry_dim(geometry, 0) +
           (rk_one_in(geometry->draft, 3) ? rk_pick(geometry->draft, 1, 3) : 0);
}

static int64_t signed_axis(const rk_geometry *geometry, int position) {
    int rank = geometry->main.rank;
    return rank ? geometry->axes[position % rank] - (rk_one_in(geometry->draft, 5) ? rank : 0) : 0;
}

static void push_shape(const rk_geometry *geometry, rk_integers *list) {
    rk_draft *draft = geometry->draft;
    const rk_shape *main = &geometry->main;
    bool settled = geometry->pattern == RK_PATTERN_SPARSE || has_window(geometry) ||
                   geometry->roles & RK_ROLES(GRADIENT);
    switch (settled && !rk_one_in(draft, 8) ? 0 : rk_choose(draft->choices, 10)) {
    case 5: /* the same elements, in fewer dimensions */
        push(list, rk_one_in(draft, 3) ? -1 : rk_shape_product(main, 0, main->rank < 2 ? main->rank : 2));
        push_dims(list, main, 2, main->rank);
        break;
    case 6: /* the same elements, with dimensions in another order */
        for (int axis = main->rank - 1; axis >= 0; axis--)
            push(list, main->dims[axis]);
        break;
    case 7: /* what the main shape broadcasts to */
        push(list, rk_pick(draft, 1, 3));
        for (int axis = 0; axis < main->rank; axis++)
            push(list, main->dims[axis] == 1 ? rk_pick(draft, 1, 3) : main->dims[axis]);
        break;
    case 8: /* a part */
        for (int i = 0; i < geometry->chosen; i++)
            push(list, rk_pick(draft, 1, rk_geometry_dim(geometry, geometry->axes[i])));
        break;
    case 9: {
        rk_shape other = rk_pick_shape(draft, 0, 5);
        push_dims(list, &other, 0, other.rank);
        break;
    }
    default:
        push_dims(list, main, 0, main->rank);
    }
}

static void push_window(const rk_geometry *geometry, const int64_t *values, rk_integers *list) {
    bool whole = geometry->style->channels_last; /* with the batch and the channels */
    if (whole)
        push(list, 1);
    for (int axis = 0; axis < geometry->window.rank; axis++)
        push(list, values[axis]);
    if (whole)
        push(list, 1);
}

static void push_pads(const rk_geometry *geometry, rk_integers *list) {
    rk_draft *draft = geometry->draft;
    const rk_drawn_window *window = &geometry->window;
    if (has_window(geometry) && geometry->style->window_pads != RK_PADS_BY_NAME) {
        push_window(geometry, window->pad, list);
        if (geometry->style->window_pads == RK_PADS_BEGINS_THEN_ENDS)
            push_window(geometry, window->pad, list);
    } else if (geometry->pattern == RK_PATTERN_IMAGE && geometry->style->pads_from_last_axis) {
        for (int i = 2 * window->rank - 1; i >= 0; i--)
            push(list, window->pad[i / 2]);
    } else {
        int axes = geometry->roles & RK_ROLES(BLOCK) ? window->rank
                   : geometry->terse                 ? geometry->main.rank
                                                     : geometry->chosen;
        int64_t most = rk_pick(draft, 0, 2);
        for (int i = 0; i < 2 * axes; i++)
            push(list, rk_pick(draft, 0, most));
    }
}

/* `count` numbers that add up to `total`; with `running`, their sums from 0 on. */
static void push_parts(rk_draft *draft, int64_t total, int64_t count, bool running, rk_integers *list) {
    int64_t used = 0;
    if (running)
        push(list, 0);
    for (; count > 0; count--) {
        int64_t left = total - used;
        int64_t part = count == 1 ? left : rk_pick(draft, left >= count, left - count + 1);
        used += part;
        push(list, running ? used : part);
    }
}

static void push_slice(const rk_geometry *geometry, rk_role role, rk_integers *list) {
    rk_draft *draft = geometry->draft;
    bool whole = !rk_one_in(draft, 2);
    for (int i = 0; i < geometry->chosen; i++) {
        int64_t extent = rk_geometry_dim(geometry, geometry->axes[i]);
        if (role == RK_ROLE_BEGIN)
            push(list, whole ? 0 : rk_pick(draft, 0, extent / 2));
        else if (role == RK_ROLE_END)
            push(list, whole ? extent : rk_pick(draft, extent / 2, extent));
        else
            push(list, whole ? 1 : rk_pick(draft, 1, 3));
    }
}

static void push_numbers(const rk_geometry *geometry, const rk_meaning *meaning, int count,
                         rk_integers *list) {
    bool known = rk_meaning_has_range(meaning) && meaning->most >= 1;
    int64_t least = known ? (int64_t)meaning->least + (meaning->least > 0 && meaning->least < 1) : 0;
    int64_t most = known ? (int64_t)meaning->most : rk_one_in(geometry->draft, 3) ? 4 : 1;
    bool plain = known && !rk_one_in(geometry->draft, 2);
    for (int i = 0; i < count; i++)
        push(list, plain ? least : rk_pick(geometry->draft, least, most));
}

/* Gives false for a single value, and true for a list. */
static bool push_role(rk_geometry *geometry, const rk_meaning *meaning, rk_form_wanted wanted,
                      rk_integers *list) {
    rk_draft *draft = geometry->draft;
    const rk_drawn_window *window = &geometry->window;
    int rank = geometry->main.rank;
    rk_role role = meaning->role;
    if (role == RK_ROLE_SIZE &&
        (wanted == RK_WANT_ONE || geometry->pattern != RK_PATTERN_IMAGE || rk_one_in(draft, 8)))
        role = wanted == RK_WANT_ONE || (wanted == RK_WANT_ANY && rk_one_in(draft, 2)) ? RK_ROLE_COUNT
                                                                                       : RK_ROLE_SHAPE;
    if (role == RK_ROLE_AXIS && (wanted == RK_WANT_LIST || (wanted == RK_WANT_ANY && rk_one_in(draft, 4))))
        role = RK_ROLE_AXES;
    if (role == RK_ROLE_COUNT &&
        (wanted == RK_WANT_LIST || (wanted == RK_WANT_ANY && geometry->roles & RK_ROLES(END))))
        role = RK_ROLE_REPEATS;

    switch (role) {
    case RK_ROLE_COUNT:
        push(list, pick_count(geometry));
        return wanted == RK_WANT_ANY && rk_one_in(draft, geometry->style->counts_in_vectors ? 3 : 16);
    case RK_ROLE_EXTENT:
        push(list, pick_extent(geometry));
        return false;
    case RK_ROLE_AXIS:
        push(list, signed_axis(geometry, geometry->single_axes++));
        return false;
    case RK_ROLE_AXES:
        for (int i = 0; i < geometry->chosen; i++)
            push(list, signed_axis(geometry, i));
        return true;
    case RK_ROLE_PERMUTATION:
        rk_pick_order(draft, list->values, rank);
        list->count = rank;
        return true;
    case RK_ROLE_SHAPE:
        push_shape(geometry, list);
        return true;
    case RK_ROLE_SIZE:
        push_dims(list, &geometry->result, window->first_axis, window->first_axis + window->rank);
        return true;
    case RK_ROLE_FILTER_SHAPE:
        push_dims(list, &geometry->filter, 0, geometry->filter.rank);
        return true;
    case RK_ROLE_LAST_DIMS:
        push_dims(list, &geometry->main, rank - (rk_one_in(draft, 2) ? (int)rk_pick(draft, 2, 3) : 1), rank);
        return true;
    case RK_ROLE_LENGTHS: {
        int64_t axis = rk_one_in(draft, 2);
        for (int64_t i = 0; i < rk_geometry_dim(geometry, axis) && i < RK_GEOMETRY_LIST; i++)
            push(list, geometry->terse ? rk_geometry_dim(geometry, 1 - axis)
                                       : rk_pick(draft, 1, rk_geometry_least_dim(geometry)));
        return true;
    }
    case RK_ROLE_OFFSETS:
    case RK_ROLE_PARTS:
        push_parts(draft, rk_geometry_dim(geometry, geometry->axes[0]), geometry->parts,
                   role == RK_ROLE_OFFSETS, list);
        return true;
    case RK_ROLE_STRIDE:
        if (geometry->pattern == RK_PATTERN_IMAGE && !(geometry->roles & RK_ROLES(BEGIN))) {
            push_window(geometry, window->stride, list);
            return true;
        }
        /* fall through */
    case RK_ROLE_BEGIN:
    case RK_ROLE_END:
    case RK_ROLE_REPEATS:
        push_slice(geometry, role, list);
        return wanted != RK_WANT_ANY ||
               !rk_one_in(draft, geometry->roles & (RK_ROLES(END) | RK_ROLES(SIZE)) ? 8 : 2);
    case RK_ROLE_KERNEL:
    case RK_ROLE_DILATION:
        push_window(geometry, role == RK_ROLE_KERNEL ? window->kernel : window->dilation, list);
        return true;
    case RK_ROLE_PADS:
        push_pads(geometry, list);
        return true;
    case RK_ROLE_BLOCK:
        /* Blocks of quantised numbers are far longer than blocks of pixels. */
        if (wanted == RK_WANT_ONE && rk_one_in(draft, 6))
            push(list, (int64_t)4 << rk_pick(draft, 0, 3));
        for (int axis = 0; axis < window->rank; axis++)
            push(list, 2 - rk_one_in(draft, 4));
        return true;
    default: {
        int usual = wanted != RK_WANT_LIST ? 1 : has_window(geometry) ? window->rank : geometry->chosen;
        push_numbers(geometry, meaning, meaning->length ? meaning->length : usual, list);
        return meaning->length > 0 && !rk_one_in(draft, 8);
    }
    }
}

rk_integers rk_geometry_integers(rk_geometry *geometry, const rk_meaning *meaning, rk_form_wanted wanted) {
    rk_draft *draft = geometry->draft;
    rk_integers list = {0};
    bool is_list = push_role(geometry, meaning, wanted, &list);
    is_list = wanted == RK_WANT_LIST || (is_list && wanted == RK_WANT_ANY);
    if (!is_list) {
        list.values[0] = list.count ? list.values[0] : meaning->role != RK_ROLE_BEGIN;
        list.count = 1;
    }
    if (rk_geometry_strays(geometry)) {
        if (is_list && rk_one_in(draft, 3))
            list.count = (int)rk_pick(draft, 0, list.count < RK_GEOMETRY_LIST ? list.count + 1 : list.count);
        int64_t position = rk_pick(draft, 0, list.count - 1);
        list.values[position] = rk_one_in(draft, 2) ? rk_pick(draft, -3, 8) : rk_pick_edge(draft);
    }
    bool pairs = meaning->role == RK_ROLE_PADS && geometry->style->pads_in_pairs && list.count % 2 == 0;
    list.shape = !is_list ? RK_SCALAR_SHAPE : pairs ? RK_SHAPE(list.count / 2, 2) : RK_SHAPE(list.count);
    return list;
}
