/* Values for string attributes. */
#include "harnesses/generate/geometry.h"
#include "harnesses/generate/kinds.h"

#include <string.h>

/* For schemas that list no choices. The first row whose key is part of the name applies. */
static const struct {
    const char *key, *words;
} vocabulary[] = {
    {"auto_pad", "NOTSET VALID SAME_UPPER SAME_LOWER"},
    {"padding_mode", "zeros border reflection"},
    {"side", "left right"},
    {"padding", "valid same VALID SAME"},
    {"pad_mode", "reflect constant replicate circular"},
    {"fill_mode", "CONSTANT REFLECT WRAP NEAREST"},
    {"rounding_mode", "floor trunc"},
    {"nearest_mode", "round_prefer_floor round_prefer_ceil floor ceil"},
    {"transformation_mode",
     "half_pixel asymmetric align_corners pytorch_half_pixel output_half_pixel tf_crop_and_resize"},
    {"aspect_ratio_policy", "stretch not_larger not_smaller"},
    {"indices_policy", "DEFAULT ERROR IGNORE"},
    {"mode",
     "constant reflect edge wrap replicate circular nearest linear bilinear cubic avg max DCR CRD TF"},
    {"format", "NHWC NCHW NDHWC NCDHW"},
    {"reduction", "none sum mean add mul max min"},
    {"reduce", "sum prod mean amax amin add multiply max min"},
    {"interpolation", "linear lower higher midpoint nearest NEAREST BILINEAR"},
    {"kernel_type", "lanczos1 lanczos3 lanczos5 gaussian box triangle keyscubic mitchellcubic"},
    {"noise", "uniform gaussian zero"},
    {"direction", "forward reverse bidirectional LEFT RIGHT"},
    {"activation", "Relu Tanh Sigmoid LeakyRelu HardSigmoid Softsign"},
    {"fused_ops", "BiasAdd Relu Add"},
    {"approximate", "none tanh"},
    {"norm", "backward forward ortho"},
    {"ord", "fro nuc"},
    {"UPLO", "L U"},
    {"driver", "gels gelsy gelsd gelss"},
    {"indexing", "ij xy"},
    {"set_operation", "union intersection a-b b-a"},
    {"partition_types", "ROW_SPLITS VALUE_ROWIDS FIRST_DIM_SIZE"},
};

/* Axes of one extent may share a letter, so the equation fits the inputs that the case has. */
static const char *equation(rk_draft *draft) {
    enum { OPERANDS = 4, LETTERS = 26 };
    rk_array *arrays[RK_MAX_INPUTS];
    size_t count = rk_case_arrays(draft->item, arrays);
    char *text = rk_arena_take(draft->arena, OPERANDS * (RK_MAX_RANK + 1) + LETTERS + 3), *end = text;
    int64_t extents[LETTERS];
    int letters = 0;
    for (size_t i = 0; i < count && i < OPERANDS; i++) {
        if (i)
            *end++ = ',';
        for (int axis = 0; axis < arrays[i]->shape.rank; axis++) {
            int letter = 0;
            while (letter < letters &&
                   (extents[letter] != arrays[i]->shape.dims[axis] || rk_one_in(draft, 2)))
                letter++;
            if (letter == letters && letters < LETTERS)
                extents[letters++] = arrays[i]->shape.dims[axis];
            *end++ = (char)('a' + letter % LETTERS);
        }
    }
    end = stpcpy(end, "->");
    int64_t order[LETTERS];
    rk_pick_order(draft, order, letters);
    for (int64_t kept = rk_pick(draft, 0, letters < 4 ? letters : 4); kept > 0; kept--)
        *end++ = (char)('a' + order[kept - 1]);
    return text;
}

static const char *pick_choice(const rk_geometry *geometry, const char *const *choices) {
    size_t count = 0;
    for (; choices[count]; count++)
        if (strcmp(choices[count], geometry->window.same_padding ? "SAME" : "VALID") == 0 &&
            geometry->style->window_pads == RK_PADS_BY_NAME && !geometry->wild)
            return choices[count];
    return choices[rk_choose(geometry->draft->choices, count)];
}

const char *rk_geometry_string(const rk_geometry *geometry, const rk_attr_schema *attr) {
    const rk_attr *preset = attr->preset;
    const char *usual = preset && preset->kind == RK_ATTR_STRING && preset->count ? preset->strings[0] : NULL;
    if (usual && !rk_one_in(geometry->draft, 2))
        return usual;
    if (attr->choices && attr->choices[0])
        return pick_choice(geometry, attr->choices);
    if (strcmp(attr->name, "equation") == 0)
        return equation(geometry->draft);
    for (size_t i = 0; i < RK_COUNT(vocabulary); i++)
        if (strstr(attr->name, vocabulary[i].key))
            return rk_pick_word(geometry->draft, vocabulary[i].words);
    const char *word = rk_word_for(geometry->draft, attr->name);
    /* Any other string could be a path or an address, so none is made up. */
    return word ? word : usual ? usual : "";
}
