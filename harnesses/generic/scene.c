#include "harnesses/generic/scene.h"

#include <string.h>

#define WINDOW_ROLES (RK_ROLES(KERNEL) | RK_ROLES(FILTER) | RK_ROLES(FILTER_SHAPE) | RK_ROLES(DILATION))
#define FILTER_ROLES (RK_ROLES(FILTER) | RK_ROLES(FILTER_SHAPE) | RK_ROLES(WEIGHT))

int64_t rk_scene_dim(const rk_scene *scene, int64_t axis) {
    axis += axis < 0 ? scene->main.rank : 0;
    return axis >= 0 && axis < scene->main.rank ? scene->main.dims[axis] : 1;
}

int64_t rk_scene_least_dim(const rk_scene *scene) {
    int64_t least = rk_scene_dim(scene, 0);
    for (int axis = 1; axis < scene->main.rank; axis++)
        least = scene->main.dims[axis] < least ? scene->main.dims[axis] : least;
    return least;
}

bool rk_scene_strays(const rk_scene *scene) {
    return scene->lawless || (scene->wild && rk_one_in(scene->draft, 3));
}

bool rk_scene_omits(const rk_scene *scene) {
    return scene->terse ? !rk_one_in(scene->draft, 8) : rk_one_in(scene->draft, 3);
}

const rk_meaning *rk_scene_settle(const rk_scene *scene, const rk_meaning *meaning) {
    return meaning->ambiguous && rk_one_in(scene->draft, 2) ? &rk_plain_meaning : meaning;
}

static const rk_meaning *read_name(rk_scene *scene, const char *name) {
    const rk_meaning *meaning = rk_meaning_of(name);
    scene->roles |= meaning->ambiguous ? 0 : (uint64_t)1 << meaning->role;
    return meaning;
}

static void read_schema(rk_scene *scene) {
    const rk_schema *schema = scene->schema;
    scene->convention = schema->opset                         ? RK_LIKE_ONNX
                        : strncmp(schema->op, "tf::", 4) == 0 ? RK_LIKE_TENSORFLOW
                                                              : RK_LIKE_TORCH;
    for (size_t i = 0; i < schema->input_count && i < RK_SCENE_ARGUMENTS; i++) {
        scene->inputs[i] = read_name(scene, schema->inputs[i].name);
        scene->factors +=
            scene->inputs[i]->role == RK_ROLE_MATRIX || scene->inputs[i]->role == RK_ROLE_VECTOR;
    }
    for (size_t i = 0; i < schema->attr_count && i < RK_SCENE_ARGUMENTS; i++)
        scene->attrs[i] = read_name(scene, schema->attrs[i].name);
}

/* The spatial rank that the length of a list gives away, or 0. */
static int declared_spatial_rank(const rk_scene *scene) {
    for (size_t i = 0; i < scene->schema->attr_count && i < RK_SCENE_ARGUMENTS; i++) {
        const rk_attr_schema *attr = &scene->schema->attrs[i];
        rk_role role = scene->attrs[i]->role;
        int64_t length = (int64_t)attr->length;
        if (role != RK_ROLE_KERNEL && role != RK_ROLE_STRIDE && role != RK_ROLE_DILATION &&
            role != RK_ROLE_SIZE && role != RK_ROLE_PADS)
            continue;
        if (scene->convention == RK_LIKE_TENSORFLOW)
            length =
                (attr->preset && attr->preset->is_list ? (int64_t)attr->preset->count : attr->minimum) - 2;
        else if (role == RK_ROLE_PADS && !(scene->roles & WINDOW_ROLES))
            length /= 2;
        if (length >= 1 && length <= RK_SCENE_SPATIAL)
            return (int)length;
    }
    return 0;
}

static rk_plan pick_plan(const rk_scene *scene) {
    /* The first row with one of `any` and all of `all` gets its share of cases, in sixteenths. */
    static const struct {
        uint64_t any, all;
        rk_plan plan;
        int share;
    } hints[] = {
        {RK_ROLES(STATE), 0, RK_PLAN_RECURRENT, 13},
        {WINDOW_ROLES | RK_ROLES(IMAGE) | RK_ROLES(GRID) | RK_ROLES(BLOCK), 0, RK_PLAN_IMAGE, 14},
        {RK_ROLES(SHAPE), RK_ROLES(INDEX), RK_PLAN_SPARSE, 11},
        {RK_ROLES(MATRIX), 0, RK_PLAN_CHAIN, 6},
        {RK_ROLES(MATRIX), 0, RK_PLAN_SQUARE, 9},
        {RK_ROLES(PADS) | RK_ROLES(SIZE) | RK_ROLES(ROWS) | RK_ROLES(SCALES), 0, RK_PLAN_IMAGE, 7},
        {RK_ROLES(GRADIENT), RK_ROLES(INDEX), RK_PLAN_SPARSE, 2},
    };
    static const rk_plan usual[] = {RK_PLAN_ALIKE,  RK_PLAN_ALIKE,  RK_PLAN_ALIKE,  RK_PLAN_ALIKE,
                                    RK_PLAN_ALIKE,  RK_PLAN_ALIKE,  RK_PLAN_ALIKE,  RK_PLAN_EQUAL,
                                    RK_PLAN_EQUAL,  RK_PLAN_EQUAL,  RK_PLAN_BESIDE, RK_PLAN_CHAIN,
                                    RK_PLAN_SQUARE, RK_PLAN_SQUARE, RK_PLAN_IMAGE,  RK_PLAN_IMAGE};
    for (size_t i = 0; i < RK_COUNT(hints); i++)
        if (scene->roles & hints[i].any && (scene->roles & hints[i].all) == hints[i].all &&
            rk_pick(scene->draft, 0, 15) < hints[i].share)
            return hints[i].plan;
    return usual[rk_choose(scene->draft->choices, RK_COUNT(usual))];
}

static rk_shape pick_image(rk_scene *scene) {
    rk_draft *draft = scene->draft;
    int spatial = declared_spatial_rank(scene);
    if (!spatial)
        spatial = (int[]){2, 2, 2, 2, 1, 3}[rk_choose(draft->choices, 6)];
    int64_t block = scene->roles & RK_ROLES(BLOCK) && !rk_one_in(draft, 4) ? 2 : 1;
    bool last = scene->convention == RK_LIKE_TENSORFLOW;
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

static rk_shape pick_matrices(rk_scene *scene) {
    rk_draft *draft = scene->draft;
    rk_shape shape = {.rank = (int[]){2, 2, 2, 3, 3, 4}[rk_choose(draft->choices, 6)]};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = rk_pick_extent(draft, axis < shape.rank - 2 ? 3 : 17);
    if (scene->plan == RK_PLAN_SQUARE)
        shape.dims[shape.rank - 1] = shape.dims[shape.rank - 2];
    return shape;
}

static rk_shape pick_main(rk_scene *scene) {
    rk_draft *draft = scene->draft;
    rk_shape shape = {0};
    switch (scene->plan) {
    case RK_PLAN_IMAGE:
        return pick_image(scene);
    case RK_PLAN_CHAIN:
    case RK_PLAN_SQUARE:
        return pick_matrices(scene);
    case RK_PLAN_SPARSE:
        return rk_pick_shape(draft, 1 + !rk_one_in(draft, 4), 3);
    case RK_PLAN_RECURRENT:
        shape.rank = scene->convention == RK_LIKE_ONNX || rk_one_in(draft, 2) ? 3 : 2;
        for (int axis = 0; axis < shape.rank; axis++)
            shape.dims[axis] = rk_pick_extent(draft, axis == shape.rank - 1 ? 9 : 3);
        return shape;
    case RK_PLAN_EQUAL:
        shape.rank = (int[]){1, 2, 2, 3, 3, 4, 5, 0}[rk_choose(draft->choices, 8)];
        shape.dims[0] = (int[]){1, 1, 1, 2, 2, 3, 4, 2}[rk_choose(draft->choices, shape.rank > 3 ? 5 : 8)];
        for (int axis = 1; axis < shape.rank; axis++)
            shape.dims[axis] = shape.dims[0];
        return shape;
    default:
        return rk_pick_shape(draft, scene->roles & (RK_ROLES(AXIS) | RK_ROLES(INDEX)) && !rk_one_in(draft, 4),
                             6);
    }
}

/* Draws the window along one axis, and gives the result's extent there. */
static int64_t slide(rk_scene *scene, int axis, int64_t extent) {
    rk_draft *draft = scene->draft;
    rk_window *window = &scene->window;
    if (scene->roles & WINDOW_ROLES) {
        window->kernel[axis] = rk_pick(draft, 1, extent < 4 ? extent : 4);
        window->stride[axis] =
            scene->roles & RK_ROLES(STRIDE) ? rk_pick(draft, 1, 2 + rk_one_in(draft, 8)) : 1;
        if (scene->roles & RK_ROLES(DILATION) && 2 * window->kernel[axis] <= extent + 1 &&
            rk_one_in(draft, 4))
            window->dilation[axis] = 2;
    }
    if (scene->convention != RK_LIKE_TENSORFLOW && scene->roles & RK_ROLES(PADS))
        window->pad[axis] =
            rk_pick(draft, 0, scene->roles & WINDOW_ROLES ? window->kernel[axis] / 2 : extent > 1);
    else if (!(scene->roles & WINDOW_ROLES))
        return rk_pick_extent(draft, 8);
    int64_t reach = window->same_padding ? 1 : window->dilation[axis] * (window->kernel[axis] - 1) + 1;
    int64_t room = extent + 2 * window->pad[axis] - reach;
    return room < 0 ? 0 : room / window->stride[axis] + 1;
}

static void pick_window(rk_scene *scene) {
    rk_draft *draft = scene->draft;
    rk_window *window = &scene->window;
    bool last = scene->convention == RK_LIKE_TENSORFLOW;
    int spatial = scene->main.rank - 2;
    *window = (rk_window){.rank = spatial < 1                  ? 1
                                  : spatial > RK_SCENE_SPATIAL ? RK_SCENE_SPATIAL
                                                               : spatial,
                          .first_axis = last ? 1 : 2,
                          .channel_axis = last ? scene->main.rank - 1 : 1,
                          .kernel = {1, 1, 1},
                          .stride = {1, 1, 1},
                          .dilation = {1, 1, 1}};
    if (scene->plan != RK_PLAN_IMAGE)
        return;
    window->slides = rk_pick(draft, 0, 3) > 0;
    window->same_padding = last && rk_one_in(draft, 2);
    for (int axis = 0; window->slides && axis < spatial; axis++)
        scene->result.dims[window->first_axis + axis] =
            slide(scene, axis, scene->main.dims[window->first_axis + axis]);

    int64_t channels = scene->main.dims[window->channel_axis];
    int64_t filters = scene->roles & FILTER_ROLES && scene->roles & WINDOW_ROLES && rk_one_in(draft, 2)
                          ? rk_pick_extent(draft, 9)
                          : channels;
    scene->result.dims[window->channel_axis] = filters;
    scene->filter = (rk_shape){.rank = spatial + 2};
    memcpy(scene->filter.dims + (last ? 0 : 2), window->kernel, (size_t)spatial * sizeof(int64_t));
    scene->filter.dims[last ? spatial : 1] = channels;
    scene->filter.dims[last ? spatial + 1 : 0] = filters;
    /* Filters that work on each channel alone have a multiplier in that place, or nothing. */
    if (last && rk_one_in(draft, 4)) {
        scene->filter.dims[spatial + 1] = 1;
        scene->filter.rank -= rk_one_in(draft, 2);
        scene->result.dims[window->channel_axis] = channels;
    }
}

static void pick_axes(rk_scene *scene) {
    rk_draft *draft = scene->draft;
    int rank = scene->main.rank;
    for (int i = 0; i < rank; i++)
        scene->axes[i] = i;
    if (scene->roles & (RK_ROLES(AXIS) | RK_ROLES(AXES)) && rk_pick(draft, 0, 2) > 0)
        rk_pick_order(draft, scene->axes, rank);
    scene->chosen = rank && scene->roles & (RK_ROLES(AXIS) | RK_ROLES(AXES)) && rk_pick(draft, 0, 2) > 0
                        ? (int)rk_pick(draft, 1, rank)
                        : rank;
    scene->picks = rk_scene_dim(scene, scene->axes[0]);
    scene->parts = scene->roles & (RK_ROLES(PARTS) | RK_ROLES(COUNT)) || scene->schema->most_outputs > 1
                       ? rk_pick(draft, 1, 3)
                       : 1;
    if (scene->plan == RK_PLAN_SPARSE) {
        int64_t count = rk_shape_count(&scene->main);
        scene->picks = rk_one_in(draft, 16) || !count ? 0 : rk_pick(draft, 1, count < 6 ? count : 6);
        scene->indexing = RK_INDEX_TUPLES;
        scene->depth = rank;
    } else if (scene->roles & (RK_ROLES(INDEX) | RK_ROLES(ROWS))) {
        scene->indexing = scene->roles & RK_ROLES(SEGMENTS)
                              ? RK_INDEX_ALONG
                              : (rk_indexing)rk_pick(draft, 0, scene->roles & RK_ROLES(AXIS) ? 1 : 2);
        scene->picks = rk_one_in(draft, 2) ? rk_pick_extent(draft, 9) : scene->picks;
        scene->depth = (int)rk_pick(draft, rank > 0, rank);
    }
}

static rk_shape pick_parameter(const rk_scene *scene) {
    rk_draft *draft = scene->draft;
    if (scene->plan == RK_PLAN_IMAGE && !rk_one_in(draft, 3))
        return RK_SHAPE(scene->result.dims[scene->window.channel_axis]);
    switch (rk_choose(draft->choices, 8)) {
    case 0:
    case 1:
    case 2:
        return RK_SCALAR_SHAPE;
    case 3:
    case 4:
        return RK_SHAPE(rk_scene_dim(scene, scene->window.channel_axis));
    case 5:
        return RK_SHAPE(rk_scene_dim(scene, -1));
    case 6:
        return RK_SHAPE(rk_one_in(draft, 2) ? 1 : rk_scene_dim(scene, scene->axes[0]));
    default:
        return scene->main;
    }
}

void rk_scene_draw(rk_scene *scene, rk_draft *draft, const rk_schema *schema, const rk_shape *main) {
    *scene = (rk_scene){.draft = draft, .schema = schema};
    read_schema(scene);
    scene->plan = pick_plan(scene);
    if (main && (scene->plan != RK_PLAN_IMAGE || main->rank < 3 || main->rank > RK_SCENE_SPATIAL + 2))
        scene->plan = RK_PLAN_ALIKE;
    scene->wild = rk_one_in(draft, 8);
    scene->lawless = scene->wild && rk_one_in(draft, 3);
    scene->terse = !rk_one_in(draft, 2);
    scene->main = main ? *main : pick_main(scene);
    scene->result = scene->filter = scene->previous = scene->main;
    if (scene->plan == RK_PLAN_CHAIN || (scene->plan == RK_PLAN_SQUARE && rk_one_in(draft, 4)))
        scene->result.dims[scene->main.rank - 1] = rk_pick_extent(draft, 17);
    scene->gates = scene->plan == RK_PLAN_RECURRENT ? (int[]){4, 3, 1}[rk_choose(draft->choices, 3)] : 1;
    pick_window(scene);
    pick_axes(scene);
    scene->parameter = pick_parameter(scene);
}
