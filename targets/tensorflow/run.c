/* Calling an operator through the eager C API. */
#include "call.h"
#include "tensors.h"

#include <tensorflow/c/eager/c_api.h>

#include <stdlib.h>
#include <string.h>

/* From c_api_experimental.h, which does not compile as C. */
void TFE_OpReset(TFE_Op *op, const char *name, const char *device, TF_Status *status);
void *TFE_TensorHandleDevicePointer(TFE_TensorHandle *handle, TF_Status *status);
void TFE_ContextSetRunEagerOpAsFunction(TFE_Context *context, unsigned char enable, TF_Status *status);

/* A context keeps a kernel for each set of attributes that it has seen, until its caches are cleared. */
enum { CALLS_PER_CACHE = 8192, MAX_RESULTS = 4 * RK_TF_MAX_LIST };

typedef struct runtime {
    TFE_Context *context;
    TFE_Op *op; /* reused by every call */
    TF_Status *status;
    int threads;
    unsigned calls;
} runtime;

static bool failed(const runtime *self) {
    return TF_GetCode(self->status) != TF_OK;
}

static rk_status verdict(const runtime *self, rk_message *message) {
    TF_Code code = TF_GetCode(self->status);
    if (code == TF_OK)
        return RK_OK;
    /* Later lines list every kernel of the operator. */
    const char *text = TF_Message(self->status);
    /* A call that runs as a function has that function's long name in front. */
    const char *name_end =
        strncmp(text, "{{function_node", strlen("{{function_node")) ? NULL : strstr(text, "}} ");
    text = name_end ? name_end + strlen("}} ") : text;
    rk_message_set(message, "%.*s", (int)strcspn(text, "\n"), text);
    return code == TF_NOT_FOUND            ? RK_UNSUPPORTED
           : code == TF_RESOURCE_EXHAUSTED ? RK_OVER_BUDGET
                                           : RK_INVALID;
}

static void stop(runtime *self) {
    if (self->op)
        TFE_DeleteOp(self->op);
    TFE_DeleteContext(self->context);
    TF_DeleteStatus(self->status);
    *self = (runtime){0};
}

static rk_status start(runtime *self, int threads, rk_message *message) {
    Rktf__Config config = RKTF__CONFIG__INIT;
    config.has_intra_op_threads = config.has_inter_op_threads = true;
    config.intra_op_threads = threads;
    config.inter_op_threads = 1;
    uint8_t bytes[32];
    size_t size = rktf__config__pack(&config, bytes);

    *self = (runtime){.status = TF_NewStatus(), .threads = threads};
    TFE_ContextOptions *options = TFE_NewContextOptions();
    TFE_ContextOptionsSetConfig(options, bytes, size, self->status);
    if (!failed(self))
        self->context = TFE_NewContext(options, self->status);
    TFE_DeleteContextOptions(options);
    if (!failed(self))
        self->op = TFE_NewOp(self->context, "NoOp", self->status);
    if (verdict(self, message) == RK_OK)
        return RK_OK;
    stop(self);
    return RK_UNSUPPORTED;
}

static void set_strings(TFE_Op *op, const rk_attr *attr) {
    size_t lengths[RK_TF_MAX_LIST];
    for (size_t i = 0; i < attr->count; i++)
        lengths[i] = strlen(attr->strings[i]);
    TFE_OpSetAttrStringList(op, attr->name, (const void *const *)attr->strings, lengths, (int)attr->count);
}

static void set_list(TFE_Op *op, const rk_attr *attr, rk_attr_type type) {
    union {
        float reals[RK_TF_MAX_LIST];
        unsigned char truths[RK_TF_MAX_LIST];
        TF_DataType types[RK_TF_MAX_LIST];
    } items;
    int count = (int)attr->count;
    if (type == RK_TYPE_INT) {
        TFE_OpSetAttrIntList(op, attr->name, attr->ints, count);
    } else if (type == RK_TYPE_STRING) {
        set_strings(op, attr);
    } else if (type == RK_TYPE_FLOAT) {
        for (size_t i = 0; i < attr->count; i++)
            items.reals[i] = (float)rk_tf_real(attr, i);
        TFE_OpSetAttrFloatList(op, attr->name, items.reals, count);
    } else if (type == RK_TYPE_BOOL) {
        for (size_t i = 0; i < attr->count; i++)
            items.truths[i] = attr->ints[i] != 0;
        TFE_OpSetAttrBoolList(op, attr->name, items.truths, count);
    } else {
        for (size_t i = 0; i < attr->count; i++)
            items.types[i] = (TF_DataType)rk_tf_type_parse(attr->strings[i]);
        TFE_OpSetAttrTypeList(op, attr->name, items.types, count);
    }
}

static void set_attr(runtime *self, const rk_attr *attr, rk_attr_type type) {
    if (type == RK_TYPE_SHAPE)
        TFE_OpSetAttrShape(self->op, attr->name, attr->ints, (int)attr->count, self->status);
    else if (attr->is_list)
        set_list(self->op, attr, type);
    else if (type == RK_TYPE_INT)
        TFE_OpSetAttrInt(self->op, attr->name, attr->ints[0]);
    else if (type == RK_TYPE_STRING)
        TFE_OpSetAttrString(self->op, attr->name, attr->strings[0], strlen(attr->strings[0]));
    else if (type == RK_TYPE_FLOAT)
        TFE_OpSetAttrFloat(self->op, attr->name, (float)rk_tf_real(attr, 0));
    else if (type == RK_TYPE_BOOL)
        TFE_OpSetAttrBool(self->op, attr->name, attr->ints[0] != 0);
    else
        TFE_OpSetAttrType(self->op, attr->name, (TF_DataType)rk_tf_type_parse(attr->strings[0]));
}

/* The API infers these by itself only where there is no list: it reads the first item of an empty one. */
static void set_inferred_attrs(TFE_Op *op, const Rktf__Argument *definition, const rk_argument *argument) {
    size_t length = rk_argument_length(argument);
    if (definition->number_attr)
        TFE_OpSetAttrInt(op, definition->number_attr, (int64_t)length);
    if (definition->type_attr && length)
        TFE_OpSetAttrType(op, definition->type_attr, (TF_DataType)rk_tf_type_at(argument, 0));
    if (definition->type_list_attr) {
        TF_DataType types[RK_MAX_INPUTS];
        for (size_t i = 0; i < length; i++)
            types[i] = (TF_DataType)rk_tf_type_at(argument, i);
        TFE_OpSetAttrTypeList(op, definition->type_list_attr, types, (int)length);
    }
}

static void add_input(runtime *self, const rk_argument *argument, size_t index, size_t *budget) {
    TF_Tensor *tensor = rk_tf_tensor(argument, index, budget);
    if (!tensor) {
        TF_SetStatus(self->status, TF_RESOURCE_EXHAUSTED, "the strings need more memory than the budget");
        return;
    }
    TFE_TensorHandle *handle = TFE_NewTensorHandle(tensor, self->status);
    if (!failed(self))
        TFE_OpAddInput(self->op, handle, self->status);
    TFE_DeleteTensorHandle(handle);
    TF_DeleteTensor(tensor);
}

static void hand_over(runtime *self, TFE_TensorHandle *handle, rk_reply *reply) {
    rk_dtype dtype = handle ? rk_tf_storage_of((int)TFE_TensorHandleDataType(handle)) : RK_NO_DTYPE;
    rk_shape shape = {.rank = dtype == RK_NO_DTYPE ? -1 : TFE_TensorHandleNumDims(handle, self->status)};
    if (shape.rank < 0 || shape.rank > RK_MAX_RANK) {
        reply->output(reply, NULL);
        return;
    }
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = TFE_TensorHandleDim(handle, axis, self->status);
    rk_tensor view = rk_tensor_dense(dtype, shape, TFE_TensorHandleDevicePointer(handle, self->status));
    DLTensor result = rk_dlpack_from(&view);
    reply->output(reply, view.data || rk_shape_count(&shape) == 0 ? &result : NULL);
}

static void prepare(runtime *self, const rk_request *request, const rk_tf_call *call) {
    const rk_tf_operator *entry = call->entry;
    TFE_ContextSetRunEagerOpAsFunction(self->context, entry->runs_as_function, self->status);
    TFE_OpReset(self->op, entry->definition->name, NULL, self->status);
    for (size_t i = 0; i < entry->schema.attr_count && !failed(self); i++) {
        const rk_attr_schema *attr = &entry->schema.attrs[i];
        /* Python passes the defaults too, and a function has none for the types of its results. */
        if (call->attrs[i])
            set_attr(self, call->attrs[i], attr->type);
        else if (entry->runs_as_function && attr->type == RK_TYPE_DTYPE && attr->preset)
            set_attr(self, attr->preset, attr->type);
    }
    for (size_t i = 0; entry->has_lists && i < request->input_count; i++)
        set_inferred_attrs(self->op, entry->definition->inputs[i], &request->inputs[i]);
    size_t budget = request->budget;
    for (size_t i = 0; i < request->input_count; i++)
        for (size_t k = 0, length = rk_argument_length(&request->inputs[i]); k < length && !failed(self); k++)
            add_input(self, &request->inputs[i], k, &budget);
}

/* For types that only oneDNN has, a quantised operator may have a kernel that does nothing. A result that was
 * never set reads as an empty vector of floats, which no true first result of theirs is. */
static bool ran_placeholder(runtime *self, const rk_tf_call *call, TFE_TensorHandle *first) {
    return TFE_TensorHandleDataType(first) == TF_FLOAT &&
           strncmp(call->entry->definition->name, "Quantized", strlen("Quantized")) == 0 &&
           TFE_TensorHandleNumDims(first, self->status) == 1 &&
           TFE_TensorHandleDim(first, 0, self->status) == 0;
}

static rk_status execute(runtime *self, const rk_request *request, const rk_tf_call *call, rk_reply *reply) {
    if (++self->calls % CALLS_PER_CACHE == 0)
        TFE_ContextClearCaches(self->context);
    prepare(self, request, call);
    RK_TRY(verdict(self, &reply->message));
    TFE_TensorHandle *results[MAX_RESULTS];
    int count = MAX_RESULTS;
    TFE_Execute(self->op, results, &count, self->status);
    RK_TRY(verdict(self, &reply->message));
    bool did_nothing = count && results[0] && ran_placeholder(self, call, results[0]);
    for (int i = 0; i < count; i++) {
        if (!did_nothing)
            hand_over(self, results[i], reply);
        TFE_DeleteTensorHandle(results[i]);
    }
    if (did_nothing)
        return RK_FAIL(&reply->message, RK_UNSUPPORTED, "%s has only a placeholder kernel for these types",
                       request->op);
    return RK_OK;
}

/* Which kernel serves a call depends on the operator and the types alone. */
static uint64_t hash_of_types(const rk_request *request, const rk_tf_call *call) {
    uint64_t hash = (uintptr_t)call->entry;
    for (size_t i = 0; i < request->input_count; i++)
        for (size_t k = 0; k < request->inputs[i].count; k++) {
            DLDataType type = request->inputs[i].items[k].tensor.dtype;
            uint64_t place = i << 8 | request->inputs[i].kind;
            hash = (hash ^ (place << 16 | (uint64_t)type.code << 8 | type.bits)) * 0x9E3779B97F4A7C15;
        }
    for (size_t i = 0; i < call->entry->schema.attr_count; i++)
        for (size_t k = 0; call->attrs[i] && call->entry->schema.attrs[i].type == RK_TYPE_DTYPE &&
                           k < call->attrs[i]->count;
             k++)
            hash = (hash ^ (i << 16 | (uint64_t)rk_tf_type_parse(call->attrs[i]->strings[k]))) *
                   0x9E3779B97F4A7C15;
    return hash;
}

rk_status rk_tf_run(const rk_request *request, rk_reply *reply) {
    /* A context's threads are fixed, so the usual single thread has a context to itself. */
    static runtime runtimes[2];
    rk_tf_call call;
    RK_TRY(rk_tf_match(request, &call, &reply->message));
    runtime *self = &runtimes[request->threads > 1];
    if (self->context && self->threads != request->threads)
        stop(self);
    if (!self->context)
        RK_TRY(start(self, request->threads, &reply->message));
    /* To say that it has no kernel, TensorFlow lists all that it has, which takes milliseconds. */
    static const char lacking[] = "Could not find device for node";
    static uint64_t without_kernel[1024];
    uint64_t hash = hash_of_types(request, &call), *known = &without_kernel[hash >> 54];
    if (*known != hash) {
        rk_status status = execute(self, request, &call, reply);
        if (status != RK_UNSUPPORTED || strncmp(reply->message.text, lacking, strlen(lacking)) != 0)
            return status;
    }
    *known = hash;
    return RK_FAIL(&reply->message, RK_UNSUPPORTED, "%s has no CPU kernel for these types", request->op);
}

static void ignore_output(rk_reply *reply, const DLTensor *tensor) {
    (void)reply, (void)tensor;
}

/* Calls `op` on float32 tensors of these shapes, none of which has more than 16 elements. */
static rk_status call_plainly(runtime *self, const char *op, const rk_shape *shapes, size_t count,
                              rk_message *message) {
    enum { MOST_INPUTS = 6 };
    _Alignas(64) float values[16] = {0};
    rk_tensor tensors[MOST_INPUTS];
    rk_operand operands[MOST_INPUTS];
    rk_argument arguments[MOST_INPUTS];
    for (size_t i = 0; i < count; i++) {
        tensors[i] = rk_tensor_dense(RK_FLOAT32, shapes[i], values);
        operands[i] = (rk_operand){.tensor = rk_dlpack_from(&tensors[i]),
                                   .bytes = (size_t)rk_shape_count(&shapes[i]) * sizeof *values};
        arguments[i] = (rk_argument){.count = 1, .items = &operands[i]};
    }
    rk_request request = {.op = op, .inputs = arguments, .input_count = count};
    rk_reply reply = {.output = ignore_output};
    rk_tf_call call;
    RK_TRY(rk_tf_match(&request, &call, message));
    rk_status status = execute(self, &request, &call, &reply);
    return status == RK_OK
               ? RK_OK
               : RK_FAIL(message, status, "TensorFlow fails a plain call: %s", reply.message.text);
}

rk_status rk_tf_warm_up(rk_message *message) {
    /* With this, the pool that kernels use belongs to a context, and ends with it. Otherwise it is global,
     * and a forked child would wait for threads that it does not have. */
    setenv("TF_OVERRIDE_GLOBAL_THREADPOOL", "1", true);
    runtime trial;
    RK_TRY(start(&trial, 1, message));
    rk_status status = call_plainly(&trial, RK_TF_PREFIX "Neg", &RK_SCALAR_SHAPE, 1, message);
    /* The first matrix product through Eigen generates machine code for a tenth of a second, which each child
     * would do again. Unlike MatMul, this operator never goes to oneDNN's own kernels. A build may lack it.
     */
    const rk_shape cell[] = {RK_SHAPE(2, 2), RK_SHAPE(2, 2), RK_SHAPE(4, 4),
                             RK_SHAPE(4, 2), RK_SHAPE(4),    RK_SHAPE(2)};
    call_plainly(&trial, RK_TF_PREFIX "GRUBlockCell", cell, sizeof cell / sizeof *cell, NULL);
    stop(&trial);
    return status;
}
