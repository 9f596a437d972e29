/* Walking a schema: which arguments are given, their kinds and dtypes, and the lengths of lists. */
#include "harnesses/generate/generate.h"
#include "harnesses/generate/geometry.h"
#include "harnesses/generate/kinds.h"
#include "harnesses/generate/prototype.h"

/* With RK_GEOMETRY_ARGUMENTS inputs, a case stays within RK_MAX_INPUTS. */
enum { LONGEST_LIST = RK_MAX_INPUTS / RK_GEOMETRY_ARGUMENTS };

typedef struct walk {
    rk_geometry geometry;
    /* What each input so far has got; RK_NO_DTYPE and -1 where nothing was drawn. */
    rk_dtype dtypes[RK_GEOMETRY_ARGUMENTS];
    int64_t lengths[RK_GEOMETRY_ARGUMENTS];
    rk_value_kind kinds[RK_GEOMETRY_ARGUMENTS];
    bool has_main_kind; /* an input so far has the geometry's kind */
} walk;

static rk_dtypes allowed_dtypes(const rk_input_schema *input) {
    return input->dtypes ? input->dtypes : RK_ALL_DTYPES;
}

/* Nearly every operator takes float32, and a schema that allows everything says nothing. */
static rk_dtype pick_main_dtype(rk_draft *draft, rk_dtypes allowed) {
    if (allowed == RK_ALL_DTYPES && !rk_one_in(draft, 2))
        allowed = RK_ONLY(RK_FLOAT32) | RK_ONLY(RK_FLOAT64);
    return rk_pick_dtype(draft, allowed);
}

/* Those of the allowed dtypes that suit a role, or none where it is data. */
static rk_dtypes dtypes_for_role(const rk_geometry *geometry, rk_role role, rk_dtypes allowed) {
    if (role == RK_ROLE_MASK)
        return geometry->schema->flags & RK_LOADED && rk_one_in(geometry->draft, 2)
                   ? 0
                   : allowed & RK_ONLY(RK_BOOL);
    if (role < RK_ROLE_INDEX)
        return 0;
    bool may_be_data =
        role == RK_ROLE_LABELS || role == RK_ROLE_BEGIN || role == RK_ROLE_END || role == RK_ROLE_COUNT;
    if (may_be_data && allowed & RK_FLOATS && rk_one_in(geometry->draft, 2))
        return 0;
    if (allowed == RK_ALL_DTYPES && !rk_one_in(geometry->draft, 8))
        return RK_ONLY(role == RK_ROLE_PIVOTS ? RK_INT32 : RK_INT64);
    return allowed & RK_INDICES && !rk_one_in(geometry->draft, 8) ? allowed & RK_INDICES
                                                                  : allowed & RK_INTEGERS;
}

static rk_dtype pick_dtype(walk *self, size_t index, rk_role role) {
    rk_geometry *geometry = &self->geometry;
    const rk_input_schema *inputs = geometry->schema->inputs, *input = &inputs[index];
    /* A result may have a dtype of its own, whatever its group. */
    bool grouped = input->type_group > 0 && !(input->flags & RK_RESULT && rk_one_in(geometry->draft, 4));
    for (size_t other = 0; grouped && other <= index; other++)
        if (inputs[other].type_group == input->type_group && self->dtypes[other] != RK_NO_DTYPE)
            return self->dtypes[other];
    rk_dtypes allowed = allowed_dtypes(input), suited = dtypes_for_role(geometry, role, allowed);
    if (suited)
        return rk_pick_dtype(geometry->draft, suited);
    if (geometry->dtype == RK_NO_DTYPE)
        return geometry->dtype = pick_main_dtype(geometry->draft, allowed);
    if (rk_dtype_in(geometry->dtype, allowed) &&
        !rk_one_in(geometry->draft, input->flags & RK_RESULT ? 3 : 12))
        return geometry->dtype;
    /* Results of another dtype are mostly truths, positions or magnitudes, and inputs are mostly positions.
     */
    rk_dtypes likely = allowed & (RK_ONLY(RK_BOOL) | RK_INDICES | RK_ONLY(RK_COMPLEX64) |
                                  RK_ONLY(rk_dtype_part(geometry->dtype)));
    return rk_pick_dtype(geometry->draft, likely && !rk_one_in(geometry->draft, 3) ? likely : allowed);
}

/* The kind that the case is about: dense, but for a share of the cases of an operator that takes others. */
static rk_value_kind pick_main_kind(rk_draft *draft, const rk_schema *schema) {
    rk_value_kinds taken = 0;
    for (size_t i = 0; i < schema->input_count; i++)
        taken |= schema->inputs[i].kinds;
    for (size_t i = 0; i < schema->attr_count; i++)
        taken |= schema->attrs[i].kinds;
    taken &= ~RK_VALUES(DENSE);
    uint64_t ticket = taken && !draft->only_dense ? rk_choose(draft->choices, 32) : 0;
    if (ticket >= 24 && taken & schema->favoured_kinds)
        return rk_pick_kind(draft, taken & schema->favoured_kinds);
    return ticket == 31 ? rk_pick_kind(draft, taken) : RK_VALUE_DENSE;
}

static rk_value_kind pick_kind(walk *self, size_t index, rk_role role) {
    rk_geometry *geometry = &self->geometry;
    const rk_input_schema *inputs = geometry->schema->inputs, *input = &inputs[index];
    bool may_be_dense = input->kinds & RK_VALUES(DENSE);
    if (!input->kinds || geometry->draft->only_dense || (may_be_dense && !geometry->kind))
        return RK_VALUE_DENSE;
    /* A dtype is shared, but one operand of several may be sparse or quantised. */
    for (size_t other = 0; input->type_group > 0 && other < index; other++)
        if (inputs[other].type_group == input->type_group && self->lengths[other] >= 0 &&
            inputs[other].kinds == input->kinds &&
            !(input->kinds & (RK_SPARSE_VALUES | RK_VALUES(QUANTISED))))
            return self->kinds[other];
    if (!may_be_dense && !rk_value_kind_in(geometry->kind, input->kinds))
        return geometry->kind = rk_pick_kind(geometry->draft, input->kinds);
    if (!rk_value_kind_in(geometry->kind, input->kinds))
        return RK_VALUE_DENSE;
    unsigned eighths = !may_be_dense ? 8 : role >= RK_ROLE_MASK ? 1 : self->has_main_kind ? 5 : 7;
    return rk_choose(geometry->draft->choices, 8) < eighths ? geometry->kind : RK_VALUE_DENSE;
}

static int64_t pick_length(const walk *self, size_t index, rk_role role) {
    const rk_geometry *geometry = &self->geometry;
    const rk_input_schema *inputs = geometry->schema->inputs, *input = &inputs[index];
    for (size_t other = 0; input->length_group > 0 && other < index; other++)
        if (inputs[other].length_group == input->length_group && self->lengths[other] >= 0)
            return self->lengths[other];
    int64_t length = (int64_t[]){1, 2, 2, 1, 3, 2, 4, 0}[rk_choose(geometry->draft->choices, 8)];
    if (geometry->pattern == RK_PATTERN_RECURRENT && !geometry->wild)
        length = role == RK_ROLE_LAYERS ? 2 * rk_pick(geometry->draft, 1, 2) : 2;
    else if (input->flags & RK_RESULT && !geometry->wild)
        length = geometry->parts;
    length = length < input->minimum ? input->minimum : length;
    return length < LONGEST_LIST ? length : LONGEST_LIST;
}

static rk_array draw_item(walk *self, size_t index, const rk_meaning *meaning, size_t position) {
    rk_geometry *geometry = &self->geometry;
    unsigned flags = geometry->schema->inputs[index].flags;
    if (flags & RK_LIST && flags & RK_NULLABLE && rk_one_in(geometry->draft, 6))
        return (rk_array){.dtype = RK_NO_DTYPE};
    /* Strings and codes take only their shape from here. */
    bool is_coded = rk_value_dtype_name(self->kinds[index]) || self->kinds[index] == RK_VALUE_QUANTISED;
    rk_dtype dtype = is_coded ? RK_FLOAT32 : (self->dtypes[index] = pick_dtype(self, index, meaning->role));
    if (flags & RK_RESULT)
        return rk_array_new(geometry->draft->arena, dtype,
                            rk_one_in(geometry->draft, 8) ? geometry->main : RK_SHAPE(0));
    return rk_geometry_tensor(geometry, meaning, dtype, position);
}

static void add_input(walk *self, size_t index) {
    rk_geometry *geometry = &self->geometry;
    rk_draft *draft = geometry->draft;
    unsigned flags = geometry->schema->inputs[index].flags;
    self->dtypes[index] = RK_NO_DTYPE;
    self->lengths[index] = -1;
    self->kinds[index] = RK_VALUE_DENSE;
    if (flags & RK_OPTIONAL && rk_geometry_omits(geometry)) {
        rk_add_omitted(draft);
        return;
    }
    const rk_meaning *meaning = rk_geometry_settle(geometry, geometry->inputs[index]);
    rk_value_kind kind = self->kinds[index] = pick_kind(self, index, meaning->role);
    self->has_main_kind |= kind && kind == geometry->kind;
    flags |= rk_value_kind_in(kind, RK_CONTAINER_VALUES) ? RK_LIST : 0;
    self->lengths[index] = flags & (RK_LIST | RK_VARIADIC) ? pick_length(self, index, meaning->role) : 1;
    rk_array items[LONGEST_LIST];
    size_t count = (size_t)self->lengths[index];
    for (size_t i = 0; i < count; i++)
        items[i] = draw_item(self, index, meaning, i);
    size_t first = draft->item->input_count;
    if (flags & RK_LIST)
        rk_case_add_list(draft->arena, draft->item, items, count);
    for (size_t i = 0; !(flags & RK_LIST) && i < count; i++)
        rk_case_add_input(draft->arena, draft->item, &items[i]);
    for (size_t i = first; kind && i < draft->item->input_count; i++)
        rk_draw_as(draft, &draft->item->inputs[i], kind, geometry->schema->inputs[index].name);
}

/* The shapes of a geometry rest on these, whose defaults would give others. */
static bool is_needed(const rk_geometry *geometry, const rk_attr_schema *attr, rk_role role) {
    if (attr->type != RK_TYPE_INT)
        return false;
    if (role == RK_ROLE_KERNEL || role == RK_ROLE_STRIDE || role == RK_ROLE_DILATION || role == RK_ROLE_PADS)
        return geometry->window.slides &&
               (role != RK_ROLE_PADS || geometry->style->window_pads != RK_PADS_BY_NAME);
    return (role == RK_ROLE_AXIS && geometry->axes[0] != 0) ||
           (role == RK_ROLE_EXTENT && geometry->pattern == RK_PATTERN_RECURRENT);
}

static void add_attr(rk_geometry *geometry, size_t index) {
    const rk_attr_schema *attr = &geometry->schema->attrs[index];
    const rk_meaning *meaning = geometry->attrs[index];
    /* Pads that are named and pads that are listed exclude each other. */
    bool rare = meaning->role == RK_ROLE_PADS && geometry->window.slides && !geometry->wild;
    if (!(attr->flags & RK_OPTIONAL) || is_needed(geometry, attr, meaning->role) ||
        !(rare || rk_geometry_omits(geometry)))
        rk_geometry_set_attr(geometry, attr, rk_geometry_settle(geometry, meaning));
}

static size_t pick_outputs(const rk_geometry *geometry) {
    size_t least = geometry->schema->least_outputs, most = geometry->schema->most_outputs;
    if (least >= most)
        return 0;
    size_t count = geometry->roles & RK_ROLES(PARTS)
                       ? (size_t)geometry->parts
                       : least + (geometry->terse ? 0 : rk_choose(geometry->draft->choices, 5));
    count = count < least ? least : count > most ? most : count;
    return count < RK_MAX_OUTPUTS ? count : RK_MAX_OUTPUTS;
}

void rk_generate_from_schema(rk_draft *draft, const rk_schema *schema, const rk_argument_style *style) {
    if (schema->prototype) {
        rk_generate_from_prototype(draft, schema->prototype);
        for (const rk_attr_schema *attr = schema->attrs; attr < schema->attrs + schema->attr_count; attr++)
            if (!rk_attr_find(draft->item->attrs, draft->item->attr_count, attr->name))
                rk_generate_attr(draft, schema, style, attr);
        return;
    }
    walk self;
    rk_case *item = draft->item;
    rk_geometry_draw(&self.geometry, draft, schema, style, NULL);
    self.geometry.kind = pick_main_kind(draft, schema);
    self.has_main_kind = false;
    for (size_t i = 0; i < schema->input_count && i < RK_GEOMETRY_ARGUMENTS; i++)
        add_input(&self, i);
    /* A node names no input after the last that it has. */
    while (schema->opset && item->input_count && item->inputs[item->input_count - 1].count == 0 &&
           !item->inputs[item->input_count - 1].is_list)
        item->input_count--;
    if (self.geometry.dtype == RK_NO_DTYPE)
        self.geometry.dtype = pick_main_dtype(draft, RK_ALL_DTYPES);
    for (size_t i = 0; i < schema->attr_count && i < RK_GEOMETRY_ARGUMENTS; i++)
        add_attr(&self.geometry, i);
    item->outputs = pick_outputs(&self.geometry);
}

/* The first input of the highest rank, among those that a geometry could have drawn. */
static const rk_array *main_input(const rk_case *item) {
    rk_array *arrays[RK_MAX_INPUTS];
    const rk_array *main = NULL;
    for (size_t i = 0, count = rk_case_arrays(item, arrays); i < count; i++) {
        bool modest = arrays[i]->shape.rank <= RK_GEOMETRY_RANK;
        for (int axis = 0; axis < arrays[i]->shape.rank; axis++)
            modest &= arrays[i]->shape.dims[axis] <= INT32_MAX;
        if (modest && (!main || arrays[i]->shape.rank > main->shape.rank))
            main = arrays[i];
    }
    return main;
}

void rk_generate_attr(rk_draft *draft, const rk_schema *schema, const rk_argument_style *style,
                      const rk_attr_schema *attr) {
    const rk_array *main = main_input(draft->item);
    rk_geometry geometry;
    rk_geometry_draw(&geometry, draft, schema, style, main ? &main->shape : NULL);
    geometry.dtype = main ? main->dtype : RK_FLOAT32;
    rk_geometry_set_attr(&geometry, attr, rk_geometry_settle(&geometry, rk_meaning_of(attr->name)));
}
