#include "harnesses/generate/roles.h"

#include "harnesses/generate/draft.h"

#include <string.h>

#define ROLE(name) .role = RK_ROLE_##name
#define FROM(low, high) .least = (low), .most = (high)

const rk_meaning rk_plain_meaning = {"", ROLE(OPERAND)};

static const rk_meaning meanings[] = {
    {"self input data dense_values dense_input dense_inputs sorted_inputs input_data target_type",
     ROLE(OPERAND)},
    {"image images orig_input data_format", ROLE(IMAGE)},
    {"mat matrix matrices batch rhs lhs lu_data ld lu logits predictions log_probs query", ROLE(MATRIX)},
    {"vec vector diagonal tau boundaries window", ROLE(VECTOR)},
    {"scores", ROLE(VECTOR), .ambiguous = true},
    {"filter filters", ROLE(FILTER)},
    {"w weight weights w_ih w_hh w_ru w_c", ROLE(WEIGHT)},
    {"r", ROLE(WEIGHT), .ambiguous = true},
    {"b bias b_ih b_hh b_ru b_c", ROLE(BIAS)},
    {"mean offset slope beta gamma reserve_space reserve space wci wcf wco sum_dy sum_dy_xmu",
     ROLE(PARAMETER)},
    {"scale var variance std invstd rstd", ROLE(PARAMETER), FROM(0.125, 2)},
    {"zero_point zero_points", ROLE(PARAMETER), FROM(0, 3)},
    {"min lower low from minval minvals min_val min_range min_value", ROLE(PARAMETER), FROM(-3, 0)},
    {"max upper high to maxval maxvals max_val max_range max_value", ROLE(PARAMETER), FROM(1, 6)},
    /* The ends of the range that quantised numbers stand for. */
    {"min_input min_filter min_bias min_summand min_features min_freezed_output min_x min_y min_a min_b "
     "input_mins x_min t_min m_min v_min beta_min gamma_min requested_output_min",
     ROLE(SCALAR), FROM(-3, 0)},
    {"max_input max_filter max_bias max_summand max_features max_freezed_output max_x max_y max_a max_b "
     "input_maxes x_max t_max m_max v_max beta_max gamma_max requested_output_max",
     ROLE(SCALAR), FROM(1, 6)},
    {"contents pattern rewrite sep separator delimiter method tag debug_name record_defaults", ROLE(SCALAR)},
    {"serialized", ROLE(SCALAR), .ambiguous = true},
    {"default_value constant_value constant_values padding_value fill_value on_value off_value stop",
     ROLE(SCALAR)},
    {"value", ROLE(SCALAR), .ambiguous = true},
    {"limit total_weight", ROLE(SCALAR), FROM(1, 12)},
    {"delta factor lambd sigma margin regularizer temperature spatial_scale scales_h scales_w scales_d",
     ROLE(SCALAR), FROM(0.5, 3)},
    {"threshold thresh ratio dropout dropout_p prob probability momentum smoothing covered target_recall",
     ROLE(SCALAR), FROM(0, 1)},
    {"eps epsilon tol atol rtol rcond tolerance", ROLE(SCALAR), FROM(0, 0.001)},
    {"p q probs", ROLE(OPERAND), FROM(0, 1), .ambiguous = true},
    {"grad grads gradient gradients backprop dy grad_output grad_out grad_values orig_output",
     ROLE(GRADIENT)},
    {"updates update src source values v", ROLE(UPDATES)},
    {"hx cx h_prev cs_prev initial_h initial_c", ROLE(STATE)},
    {"params", ROLE(LAYERS)},
    {"grid", ROLE(GRID), FROM(-1, 1)},
    {"boxes colors", ROLE(ROWS), FROM(0, 1), .length = 4},
    {"rois", ROLE(ROWS), FROM(0, 1), .length = 5},
    {"transforms", ROLE(ROWS), .length = 8},
    {"serialized_sparse", ROLE(ROWS), .length = 3},
    {"theta random_samples", ROLE(ROWS), FROM(0, 1), .length = 3},
    {"scales scale_factors pooling_ratio translation", ROLE(SCALES)},
    {"mask condition cond", ROLE(MASK)},

    {"index indices ids argmax sorter index_map", ROLE(INDEX)},
    {"i", ROLE(INDEX), .ambiguous = true},
    {"segment_ids rowids partitions batch_indices box_ind", ROLE(SEGMENTS)},
    {"labels target targets", ROLE(LABELS)},
    {"pivots", ROLE(PIVOTS)},

    {"seed counter", ROLE(NUMBER), FROM(0, 100), .length = 2},
    {"key", ROLE(NUMBER), FROM(0, 100), .length = 1, .ambiguous = true},
    {"crop_window", ROLE(NUMBER), FROM(1, 4), .length = 4},
    {"ngram_widths", ROLE(NUMBER), FROM(1, 4)},
    {"alg", ROLE(NUMBER), FROM(1, 3)},
    {"reduction mode", ROLE(NUMBER), FROM(0, 2)},
    {"group groups layers order heads ragged_rank", ROLE(NUMBER), FROM(1, 2)},
    {"bits bit_width", ROLE(NUMBER), FROM(2, 8)},
    {"quant_min quantization_min_val", ROLE(NUMBER), FROM(-128, 0)},
    {"quant_max quantization_max_val quality", ROLE(NUMBER), FROM(1, 127)},
    {"sample_rate", ROLE(NUMBER), FROM(8, 16000)},
    {"begin_mask end_mask axis_mask ellipsis_mask batch_dims storage_offset num_lower num_upper "
     "output_padding "
     "ignore_index padding_idx blank skip lower_edge_hertz",
     ROLE(NUMBER), FROM(0, 1)},
    {"k num count depth bins nbins length steps chunks sections samples radius width height window_size "
     "max_output_size max_total_size per_class num_split num_outputs frame_step hertz paths num_elements",
     ROLE(COUNT)},
    {"n", ROLE(COUNT), .ambiguous = true},
    {"num_segments num_partitions output_dim nrows num_rows num_cols num_weights num_classes hidden_size "
     "max_index "
     "seq_len_max",
     ROLE(EXTENT)},
    {"axis dim dimension", ROLE(AXIS)},
    {"axes dims reduction_indices destination", ROLE(AXES)},
    {"perm permutation", ROLE(PERMUTATION)},
    {"shape shapes sizes input_size image_size", ROLE(SHAPE)},
    {"size output_size image_shape pooled_shape", ROLE(SIZE)},
    {"filter_sizes", ROLE(FILTER_SHAPE)},
    {"normalized_shape fft_length", ROLE(LAST_DIMS)},
    {"s", ROLE(LAST_DIMS), .ambiguous = true},
    {"lengths lens sequence_length batch_sizes seqlen", ROLE(LENGTHS)},
    {"splits offsets crow_indices ccol_indices compressed_indices pooling_sequence partition_tensors",
     ROLE(OFFSETS)},
    {"split size_splits split_sizes split_size", ROLE(PARTS)},
    {"begin start starts", ROLE(BEGIN)},
    {"end ends", ROLE(END)},
    {"repeats multiples shift shifts", ROLE(REPEATS)},
    {"kernel kernel_size kernel_shape ksize ksizes", ROLE(KERNEL)},
    {"stride strides step", ROLE(STRIDE)},
    {"dilation dilations rates", ROLE(DILATION)},
    {"pad pads padding paddings crops", ROLE(PADS)},
    {"block_size blocksize block_shape upscale_factor downscale_factor", ROLE(BLOCK)},
};

enum { SLOTS = 2048, LONGEST = 64 };

typedef struct entry {
    const char *word;
    size_t length;
    const rk_meaning *meaning;
} entry;

static entry entries[SLOTS];

static entry *slot(const char *word, size_t length) {
    size_t at = rk_hash(0, word, length) % SLOTS;
    while (entries[at].word && (entries[at].length != length || memcmp(entries[at].word, word, length) != 0))
        at = (at + 1) % SLOTS;
    return &entries[at];
}

__attribute__((constructor)) static void index_words(void) {
    for (size_t row = 0; row < RK_COUNT(meanings); row++) {
        for (const char *word = meanings[row].words; *word;) {
            size_t length = strcspn(word, " ");
            *slot(word, length) = (entry){word, length, &meanings[row]};
            word += length + (word[length] == ' ');
        }
    }
}

const rk_meaning *rk_meaning_of(const char *name) {
    char text[LONGEST];
    size_t starts[LONGEST + 2] = {0}, words = 1, length = 0;
    for (; *name && length < LONGEST; name++) {
        if (*name >= '0' && *name <= '9')
            continue;
        text[length++] = (char)(*name >= 'A' && *name <= 'Z' ? *name - 'A' + 'a' : *name);
        if (*name == '_')
            starts[words++] = length;
    }
    starts[words] = length + 1;
    const rk_meaning *found = NULL;
    for (size_t i = 0; i < words && !found; i++)
        found = slot(text + starts[i], length - starts[i])->meaning;
    for (size_t i = words - 1; i > 0 && !found; i--)
        found = slot(text + starts[i - 1], starts[i] - 1 - starts[i - 1])->meaning;
    return found ? found : &rk_plain_meaning;
}
