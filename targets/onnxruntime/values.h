/* A request's inputs as the library's values, and its results as Rankle's. */
#ifndef RK_ONNXRUNTIME_VALUES_H
#define RK_ONNXRUNTIME_VALUES_H

#include "status.h"

/* Call it once, when sessions can be opened. */
rk_status rk_ort_values_prepare(rk_message *message);

typedef struct rk_ort_feed {
    OrtValue *value; /* NULL for an optional that holds nothing, which is not fed */
    bool is_shared;
    void *packed; /* the buffer of 4-bit integers */
} rk_ort_feed;

/* For an input that is fed. After RK_OK, and only then, release the feed. */
rk_status rk_ort_feed_make(const rk_request *request, size_t index, rk_ort_feed *feed, rk_message *message);
void rk_ort_feed_release(const rk_ort_feed *feed);

/* Gives the reply a result, which may be NULL: the tensors of a sequence, and the integers of a coded tensor.
 * It gets NULL for strings, and for what a reproducer could not read or the host could not tell from a dense
 * tensor. */
rk_status rk_ort_hand_over(const rk_request *request, OrtValue *value, rk_reply *reply);

#endif
