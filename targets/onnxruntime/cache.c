/* Sessions, and refusals to load one, kept by everything that shapes the model. Inputs are declared without
 * shapes, so one session serves them all. */
#include "session.h"

#include "model.h"

#include <string.h>

/* A session with threads holds them while it is kept, so those sessions share one set of their own. */
enum { KEY_WORDS = 64, WAYS = 4, SETS = 128, THREADED_SET = SETS };

typedef struct key {
    size_t length; /* beyond KEY_WORDS, the model is too large to keep */
    uint64_t words[KEY_WORDS];
} key;

typedef struct entry {
    uint64_t last_use; /* 0 for an empty entry */
    rk_status status;
    rk_ort_session session;
    key key;
    rk_message refusal;
} entry;

static entry entries[SETS + 1][WAYS];
static uint64_t uses;

static void add_word(key *key, uint64_t word) {
    if (key->length < KEY_WORDS)
        key->words[key->length] = word;
    key->length++;
}

static void add_bytes(key *key, const void *bytes, size_t size) {
    size_t words = (size + 7) / 8;
    add_word(key, size);
    if (words && key->length + words <= KEY_WORDS) {
        key->words[key->length + words - 1] = 0;
        memcpy(&key->words[key->length], bytes, size);
    }
    key->length += words;
}

static bool add_attr(key *key, const rk_attr *attr) {
    add_bytes(key, attr->name, strlen(attr->name));
    add_word(key, attr->count << 8 | (size_t)attr->kind << 1 | attr->is_list);
    if (attr->kind == RK_ATTR_TENSOR) {
        const rk_tensor *tensor = attr->tensor;
        add_word(key, tensor->dtype);
        add_bytes(key, tensor->shape.dims, (size_t)tensor->shape.rank * sizeof(int64_t));
        if (!rk_tensor_is_contiguous(tensor))
            return false;
        add_bytes(key, tensor->data, (size_t)rk_shape_count(&tensor->shape) * rk_dtype_size(tensor->dtype));
    } else if (attr->kind == RK_ATTR_STRING) {
        for (size_t i = 0; i < attr->count; i++)
            add_bytes(key, attr->strings[i], strlen(attr->strings[i]));
    } else if (attr->kind == RK_ATTR_FLOAT) {
        add_bytes(key, attr->floats, attr->count * sizeof *attr->floats);
    } else if (attr->kind != RK_ATTR_NONE) {
        add_bytes(key, attr->ints, attr->count * sizeof *attr->ints);
    }
    return true;
}

/* False for a request that gets a session of its own. With nothing to feed, loading computes the results,
 * and the session would hold them. */
static bool make_key(key *key, const rk_request *request) {
    bool feeds = false;
    if (request->static_shapes || request->graph || request->omitted_outputs || request->disabled_passes ||
        request->trace)
        return false;
    key->length = 0;
    add_bytes(key, request->op, strlen(request->op));
    add_word(key, (uint64_t)request->opset);
    add_word(key, request->input_count << 48 | request->outputs << 32 | (size_t)request->threads << 1 |
                      request->unoptimized);
    for (size_t i = 0; i < request->input_count; i++) {
        const rk_argument *input = &request->inputs[i];
        if (rk_ort_is_constant(input))
            return false;
        DLDataType dtype = input->count ? input->items->tensor.dtype : (DLDataType){0};
        add_word(key, (uint64_t)input->kind << 16 | (uint64_t)dtype.code << 8 | dtype.bits);
        feeds = feeds || rk_ort_is_given(input);
    }
    for (size_t i = 0; i < request->attr_count; i++)
        if (!add_attr(key, &request->attrs[i]))
            return false;
    return feeds && key->length <= KEY_WORDS;
}

static size_t set_of(const key *key) {
    uint64_t hash = 0;
    for (size_t i = 0; i < key->length; i++)
        hash = ((hash << 23 | hash >> 41) ^ key->words[i]) * 0x9E3779B97F4A7C15U;
    return (hash >> 48) % SETS;
}

/* The entry with this key, or else the set's least recently used one, emptied. */
static entry *place_of(entry *set, const key *key) {
    entry *oldest = set;
    for (entry *way = set; way < set + WAYS; way++) {
        if (way->last_use && way->key.length == key->length &&
            memcmp(way->key.words, key->words, key->length * sizeof *key->words) == 0)
            return way;
        oldest = way->last_use < oldest->last_use ? way : oldest;
    }
    if (oldest->last_use)
        rk_ort->ReleaseSession(oldest->session.handle);
    oldest->last_use = 0;
    return oldest;
}

rk_status rk_ort_cache_open(const rk_request *request, rk_reply *reply, rk_ort_session *session, bool *kept) {
    key wanted;
    *kept = make_key(&wanted, request);
    if (!*kept)
        return rk_ort_session_open(request, reply, session);
    entry *place = place_of(entries[request->threads > 1 ? THREADED_SET : set_of(&wanted)], &wanted);
    if (!place->last_use) {
        place->status = rk_ort_session_open(request, reply, &place->session);
        /* Another case may have another budget. */
        if (place->status == RK_OVER_BUDGET)
            return RK_OVER_BUDGET;
        place->key = wanted;
        place->refusal = reply->message;
    } else if (place->status != RK_OK) {
        reply->message = place->refusal;
    }
    place->last_use = ++uses;
    *session = place->session;
    return place->status;
}
