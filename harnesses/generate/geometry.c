#include "harnesses/generate/geometry.h"

#include <string.h>

#define WINDOW_ROLES (RK_ROLES(KERNEL) | RK_ROLES(FILTER) | RK_ROLES(FILTER_SHAPE) | RK_ROLES(DILATION))
#define FILTER_ROLES (RK_ROLES(FILTER) | RK_ROLES(FILTER_SHAPE) | RK_ROLES(WEIGHT))

int64_t rk_geometry_dim(const rk_geometry *geometry, int64_t axis) {
    axis += axis < 0 ? geometry->main.rank : 0;
    return axis >= 0 && axis < geometry->main.rank ? geometry->main.dims[axis] : 1;
}

int64_t rk_geometry_least_dim(const rk_geometry *geometry) {
    int64_t least = rk_geometry_dim(geometry, 0);
    for (int axis = 1; axis < geometry->main.rank; axis++)
        least = geometry->main.dims[axis] < least ? geometry->main.dims[axis] : least;
    return least;
}

bool rk_geometry_strays(const rk_geometry *geometry) {
    return geometry->lawless || (geometry->wild && rk_one_in(geometry->draft, 3));
}

bool rk_geometry_omits(const rk_geometry *geometry) {
    return geometry->terse ? !rk_one_in(geometry->draft, 8) : rk_one_in(geometry->draft, 3);
}

const rk_meaning *rk_geometry_settle(const rk_geometry *geometry, const rk_meaning *meaning) {
    return meaning->ambiguous && rk_one_in(geometry->draft, 2) ? &rk_plain_meaning : meaning;
}

static const rk_meaning *read_name(rk_geometry *geometry, const char *name) {
    const rk_meaning *meaning = rk_meaning_of(name);
    geometry->roles |= meaning->ambiguous ? 0 : (uint64_t)1 << meaning->role;
    return meaning;
}

static void read_schema(rk_geometry *geometry) {
    const rk_schema *schema = geometry->schema;
    for (size_t i = 0; i < schema->input_count && i < RK_GEOMETRY_ARGUMENTS; i++) {
        geometry->inputs[i] = read_name(geometry, schema->inputs[i].name);
        geometry->factors +=
            geometry->inputs[i]->role == RK_ROLE_MATRIX || geometry->inputs[i]->role == RK_ROLE_VECTOR;
    }
    for (size_t i = 0; i < schema->attr_count && i < RK_GEOMETRY_ARGUMENTS; i++)
        geometry->attrs[i] = read_name(geometry, schema->attrs[i].name);
}

/* The spatial rank that the length of a list gives away, or 0. */
static int declared_spatial_rank(const rk_geometry *geometry) {
    for (size_t i = 0; i < geometry->schema->attr_count && i < RK_GEOMETRY_ARGUMENTS; i++) {
        const rk_attr_schema *attr = &geometry->schema->attrs[i];
        rk_role role = geometry->attrs[i]->role;
        int64_t length = (int64_t)attr->length;
        if (role != RK_ROLE_KERNEL && role != RK_ROLE_STRIDE && role != RK_ROLE_DILATION &&
            role != RK_ROLE_SIZE && role != RK_ROLE_PADS)
            continue;
        if (geometry->style->channels_last)
            length =
                (attr->preset && attr->preset->is_list ? (int64_t)attr->preset->count : attr->minimum) - 2;
        else if (role == RK_ROLE_PADS && !(geometry->roles & WINDOW_ROLES))
            length /= 2;
        if (length >= 1 && length <= RK_GEOMETRY_SPATIAL)
            return (int)length;
    }
    return 0;
}

static rk_shape_pattern pick_plan(const rk_geometry *geometry) {
    /* The first row with one of `any` and all of `all` gets its share of cases, in sixteenths. */
    static const struct {
        uint64_t any, all;
        rk_shape_pattern pattern;
        int share;
    } hints[] = {
        {RK_ROLES(STATE), 0, RK_PATTERN_RECURRENT, 13},
        {WINDOW_ROLES | RK_ROLES(IMAGE) | RK_ROLES(GRID) | RK_ROLES(BLOCK), 0, RK_PATTERN_IMAGE, 14},
        {RK_ROLES(SHAPE), RK_ROLES(INDEX), RK_PATTERN_SPARSE, 11},
        {RK_ROLES(MATRIX), 0, RK_PATTERN_CHAIN, 6},
        {RK_ROLES(MATRIX), 0, RK_PATTERN_SQUARE, 9},
        {RK_ROLES(PADS) | RK_ROLES(SIZE) | RK_ROLES(ROWS) | RK_ROLES(SCALES), 0, RK_PATTERN_IMAGE, 7},
        {RK_ROLES(GRADIENT), RK_ROLES(INDEX), RK_PATTERN_SPARSE, 2},
    };
    static const rk_shape_pattern usual[] = {
        RK_PATTERN_ALIKE,  RK_PATTERN_ALIKE,  RK_PATTERN_ALIKE,  RK_PATTERN_ALIKE,
        RK_PATTERN_ALIKE,  RK_PATTERN_ALIKE,  RK_PATTERN_ALIKE,  RK_PATTERN_EQUAL,
        RK_PATTERN_EQUAL,  RK_PATTERN_EQUAL,  RK_PATTERN_BESIDE, RK_PATTERN_CHAIN,
        RK_PATTERN_SQUARE, RK_PATTERN_SQUARE, RK_PATTERN_IMAGE,  RK_PATTERN_IMAGE};
    for (size_t i = 0; i < RK_COUNT(hints); i++)
        if (geometry->roles & hints[i].any && (geometry->roles & hints[i].all) == hints[i].all &&
            rk_pick(geometry->draft, 0, 15) < hints[i].share)
            return hints[i].pattern;
    return usual[rk_choose(geometry->draft->choices, RK_COUNT(usual))];
}

static rk_shape pick_image(rk_geometry *geometry) {
    rk_draft *draft = geometry->draft;
    int spatial = declared_spatial_rank(geometry);
    if (!spatial)
        spatial = (int[]){2, 2, 2, 2, 1, 3}[rk_choose(draft->choices, 6)];
    int64_t block = geometry->roles & RK_ROLES(BLOCK) && !rk_one_in(draft, 4) ? 2 : 1;
    bool last = geometry->style->channels_last;
    rk_shape shape = {.rank = spatial + 2};
    shape.dims[0] = block > 1 && rk_one_in(draft, 3) ? 4 : rk_pick(draft, 1, 2);
    shape.dims[last ? spatial + 1 : 1] = rk_pick_extent(draft, block > 1 ? 2 : 17) * block * block;
    for (int axis = 0; axis < spatial; axis++)
        shape.dims[axis + (last ? 1 : 2)] = rk_pick_extent(draft, (spatial == 1   ? 33
                                                                   : spatial == 2 ? 8
                                                                                  : 4) /
                                                                      block) *
                                            block;
    return shape;
}

static rk_shape pick_matrices(rk_geometry *geometry) {
    rk_draft *draft = geometry->draft;
    rk_shape shape = {.rank = (int[]){2, 2, 2, 3, 3, 4}[rk_choose(draft->choices, 6)]};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = rk_pick_extent(draft, axis < shape.rank - 2 ? 3 : 17);
    if (geometry->pattern == RK_PATTERN_SQUARE)
        shape.dims[shape.rank - 1] = shape.dims[shape.rank - 2];
    return shape;
}

static rk_shape pick_main(rk_geometry *geometry) {
    rk_draft *draft = geometry->draft;
    rk_shape shape = {0};
    switch (geometry->pattern) {
    case RK_PATTERN_IMAGE:
        return pick_image(geometry);
    case RK_PATTERN_CHAIN:
    case RK_PATTERN_SQUARE:
        return pick_matrices(geometry);
    case RK_PATTERN_SPARSE:
        return rk_pick_shape(draft, 1 + !rk_one_in(draft, 4), 3);
    case RK_PATTERN_RECURRENT:
        shape.rank =
            geometry->style->recurrent_weights == RK_WEIGHTS_BY_DIRECTION || rk_one_in(draft, 2) ? 3 : 2;
        for (int axis = 0; axis < shape.rank; axis++)
            shape.dims[axis] = rk_pick_extent(draft, axis == shape.rank - 1 ? 9 : 3);
        return shape;
    case RK_PATTERN_EQUAL:
        shape.rank = (int[]){1, 2, 2, 3, 3, 4, 5, 0}[rk_choose(draft->choices, 8)];
        shape.dims[0] = (int[]){1, 1, 1, 2, 2, 3, 4, 2}[rk_choose(draft->choices, shape.rank > 3 ? 5 : 8)];
        for (int axis = 1; axis < shape.rank; axis++)
            shape.dims[axis] = shape.dims[0];
        return shape;
    default:
        return rk_pick_shape(draft,
                             geometry->roles & (RK_ROLES(AXIS) | RK_ROLES(INDEX)) && !rk_one_in(draft, 4), 6);
    }
}

/* Draws the window along one axis, and gives the result's extent there. */
static int64_t slide(rk_geometry *geometry, int axis, int64_t extent) {
    rk_draft *draft = geometry->draft;
    rk_drawn_window *window = &geometry->window;
    if (geometry->roles & WINDOW_ROLES) {
        window->kernel[axis] = rk_pick(draft, 1, extent < 4 ? extent : 4);
        window->stride[axis] =
            geometry->roles & RK_ROLES(STRIDE) ? rk_pick(draft, 1, 2 + rk_one_in(draft, 8)) : 1;
        if (geometry->roles & RK_ROLES(DILATION) && 2 * window->kernel[axis] <= extent + 1 &&
            rk_one_in(draft, 4))
            window->dilation[axis] = 2;
    }
    if (geometry->style->window_pads != RK_PADS_BY_NAME && geometry->roles & RK_ROLES(PADS))
        window->pad[axis] =
            rk_pick(draft, 0, geometry->roles & WINDOW_ROLES ? window->kernel[axis] / 2 : extent > 1);
    else if (!(geometry->roles & WINDOW_ROLES))
        return rk_pick_extent(draft, 8);
    int64_t reach = window->same_padding ? 1 : window->dilation[axis] * (window->kernel[axis] - 1) + 1;
    int64_t room = extent + 2 * window->pad[axis] - reach;
    return room < 0 ? 0 : room / window->stride[axis] + 1;
}

static void pick_window(rk_geometry *geometry) {
    rk_draft *draft = geometry->draft;
    rk_drawn_window *window = &geometry->window;
    bool last = geometry->style->channels_last;
    int spatial = geometry->main.rank - 2;
    *window = (rk_drawn_window){.rank = spatial < 1                     ? 1
                                        : spatial > RK_GEOMETRY_SPATIAL ? RK_GEOMETRY_SPATIAL
                                                                        : spatial,
                                .first_axis = last ? 1 : 2,
                                .channel_axis = last ? geometry->main.rank - 1 : 1,
                                .kernel = {1, 1, 1},
                                .stride = {1, 1, 1},
                                .dilation = {1, 1, 1}};
    if (geometry->pattern != RK_PATTERN_IMAGE)
        return;
    window->slides = rk_pick(draft, 0, 3) > 0;
    window->same_padding = geometry->style->window_pads == RK_PADS_BY_NAME && rk_one_in(draft, 2);
    for (int axis = 0; window->slides && axis < spatial; axis++)
        geometry->result.dims[window->first_axis + axis] =
            slide(geometry, axis, geometry->main.dims[window->first_axis + axis]);

    int64_t channels = geometry->main.dims[window->channel_axis];
    int64_t filters = geometry->roles & FILTER_ROLES && geometry->roles & WINDOW_ROLES && rk_one_in(draft, 2)
                          ? rk_pick_extent(draft, 9)
                          : channels;
    geometry->result.dims[window->channel_axis] = filters;
    geometry->filter = (rk_shape){.rank = spatial + 2};
    memcpy(geometry->filter.dims + (last ? 0 : 2), window->kernel, (size_t)spatial * sizeof(int64_t));
    geometry->filter.dims[last ? spatial : 1] = channels;
    geometry->filter.dims[last ? spatial + 1 : 0] = filters;
    /* Filters that work on each channel alone have a multiplier in that place, or nothing. */
    if (last && rk_one_in(draft, 4)) {
        geometry->filter.dims[spatial + 1] = 1;
        geometry->filter.rank -= rk_one_in(draft, 2);
        geometry->result.dims[window->channel_axis] = channels;
    }
}

static void pick_axes(rk_geometry *geometry) {
    rk_draft *draft = geometry->draft;
    int rank = geometry->main.rank;
    for (int i = 0; i < rank; i++)
        geometry->axes[i] = i;
    if (geometry->roles & (RK_ROLES(AXIS) | RK_ROLES(AXES)) && rk_pick(draft, 0, 2) > 0)
        rk_pick_order(draft, geometry->axes, rank);
    geometry->chosen = rank && geometry->roles & (RK_ROLES(AXIS) | RK_ROLES(AXES)) && rk_pick(draft, 0, 2) > 0
                           ? (int)rk_pick(draft, 1, rank)
                           : rank;
    geometry->picks = rk_geometry_dim(geometry, geometry->axes[0]);
    geometry->parts =
        geometry->roles & (RK_ROLES(PARTS) | RK_ROLES(COUNT)) || geometry->schema->most_outputs > 1
            ? rk_pick(draft, 1, 3)
            : 1;
    if (geometry->pattern == RK_PATTERN_SPARSE) {
        int64_t count = rk_shape_count(&geometry->main);
        geometry->picks = rk_one_in(draft, 16) || !count ? 0 : rk_pick(draft, 1, count < 6 ? count : 6);
        geometry->indexing = RK_INDEX_TUPLES;
        geometry->depth = rank;
    } else if (geometry->roles & (RK_ROLES(INDEX) | RK_ROLES(ROWS))) {
        geometry->indexing = geometry->roles & RK_ROLES(SEGMENTS)
                                 ? RK_INDEX_ALONG
                                 : (rk_indexing)rk_pick(draft, 0, geometry->roles & RK_ROLES(AXIS) ? 1 : 2);
        geometry->picks = rk_one_in(draft, 2) ? rk_pick_extent(draft, 9) : geometry->picks;
        geometry->depth = (int)rk_pick(draft, rank > 0, rank);
    }
}

static rk_shape pick_parameter(const rk_geometry *geometry) {
    rk_draft *draft = geometry->draft;
    if (geometry->pattern == RK_PATTERN_IMAGE && !rk_one_in(draft, 3))
        return RK_SHAPE(geometry->result.dims[geometry->window.channel_axis]);
    switch (rk_choose(draft->choices, 8)) {
    case 0:
    case 1:
    case 2:
        return RK_SCALAR_SHAPE;
    case 3:
    case 4:
        return RK_SHAPE(rk_geometry_dim(geometry, geometry->window.channel_axis));
    case 5:
        return RK_SHAPE(rk_geometry_dim(geometry, -1));
    case 6:
        return RK_SHAPE(rk_one_in(draft, 2) ? 1 : rk_geometry_dim(geometry, geometry->axes[0]));
    default:
        return geometry->main;
    }
}

void rk_geometry_draw(rk_geometry *geometry, rk_draft *draft, const rk_schema *schema,
                      const rk_argument_style *style, const rk_shape *main) {
    *geometry = (rk_geometry){.draft = draft, .schema = schema, .style = rk_style_of(schema, style)};
    read_schema(geometry);
    geometry->pattern = pick_plan(geometry);
    if (main &&
        (geometry->pattern != RK_PATTERN_IMAGE || main->rank < 3 || main->rank > RK_GEOMETRY_SPATIAL + 2))
        geometry->pattern = RK_PATTERN_ALIKE;
    geometry->wild = rk_one_in(draft, 8);
    geometry->lawless = geometry->wild && rk_one_in(draft, 3);
    geometry->terse = !rk_one_in(draft, 2);
    geometry->main = main ? *main : pick_main(geometry);
    geometry->result = geometry->filter = geometry->previous = geometry->main;
    if (geometry->pattern == RK_PATTERN_CHAIN ||
        (geometry->pattern == RK_PATTERN_SQUARE && rk_one_in(draft, 4)))
        geometry->result.dims[geometry->main.rank - 1] = rk_pick_extent(draft, 17);
    geometry->gates =
        geometry->pattern == RK_PATTERN_RECURRENT ? (int[]){4, 3, 1}[rk_choose(draft->choices, 3)] : 1;
    pick_window(geometry);
    pick_axes(geometry);
    geometry->parameter = pick_parameter(geometry);
}
