/* The interface between Rankle and a library under test. A plug-in is a shared object that exports
 * rk_plugin_entry. Structures only ever grow at their ends. A binary built for another RK_PLUGIN_ABI is
 * refused. */
#ifndef RANKLE_PLUGIN_H
#define RANKLE_PLUGIN_H

#include <rankle/derivative.h>
#include <rankle/expectation.h>
#include <rankle/graph.h>
#include <rankle/tensor.h>

#include <dlpack/dlpack.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { RK_PLUGIN_ABI = 3, RK_DLPACK_BOOL = 6 /* older DLPack headers lack kDLBool */ };

/* Before a call that one missing check breaks in many places, a plug-in may write a line to standard error:
 * this, then words such as "calls with a negative group". They stand for the function in the signature of a
 * failure, so that the whole class is one finding. */
#define RK_CLASS_OF_CALLS "==rankle== class: "

/* Conversions that copy no element. rk_dlpack_from points into `tensor`, which must outlive the result.
 * rk_dlpack_to gives RK_NO_DTYPE where Rankle has no such dtype or rank. */
DLTensor rk_dlpack_from(const rk_tensor *tensor);
rk_tensor rk_dlpack_to(const DLTensor *tensor);
rk_dtype rk_dlpack_dtype(const DLTensor *tensor);

typedef struct rk_operand {
    /* `data` is the start of a buffer of `bytes` bytes, which the plug-in may write to; the first element is
     * `byte_offset` further on. `strides` is never NULL. `dtype.bits` is 0 for a None inside a list. */
    DLTensor tensor;
    size_t bytes;
    bool constant; /* part of the model, where the library has models */
} rk_operand;

/* One tensor argument: a tensor, a list of them, or, with neither list nor items, an omitted one. */
typedef struct rk_argument {
    bool is_list;
    size_t count;
    const rk_operand *items;
    /* RK_TAKES_PARTS: what the items stand for. Where the kind has named parts, the list holds those. */
    rk_value_kind kind;
    const char *name; /* in a graph; otherwise NULL */
    bool is_many;     /* they are the parts of each in a list of values */
} rk_argument;

/* Whether the operator gets a list or a container, and how many values. */
bool rk_argument_is_list(const rk_argument *argument);
size_t rk_argument_length(const rk_argument *argument);
/* The first part of one of them, which has its shape unless it is sparse; or its one tensor. */
const rk_operand *rk_argument_value(const rk_argument *argument, size_t index);
/* The string at a row-major position, from the parts of one value of RK_VALUE_STRINGS, without strides. */
rk_string rk_operand_string(const rk_operand *parts, int64_t position);

/* How much a call tells of what the optimiser did. RK_TRACE_RULES may take many times as long. */
typedef enum rk_trace { RK_TRACE_NOTHING, RK_TRACE_PASSES, RK_TRACE_RULES } rk_trace;

/* One operator call. All of it belongs to the host, and lasts until the plug-in returns. */
typedef struct rk_request {
    const char *op; /* "onnx::Min", "tf::Minimum", "aten::add.Tensor" */
    int64_t opset;  /* 0 outside ONNX */
    const rk_argument *inputs;
    size_t input_count;
    const rk_attr *attrs;
    size_t attr_count;
    size_t outputs;     /* where the operator leaves the count open; 0 for the least */
    size_t budget;      /* bytes that the call may allocate; the host enforces it where it can */
    int threads;        /* 1 or more */
    bool static_shapes; /* declare the inputs' shapes in the model */
    bool unoptimized;   /* turn graph optimisation off */
    /* RK_OMITS_OUTPUTS: NULL, or for each of `outputs` whether the call leaves it out. Its result is NULL. */
    const bool *omitted_outputs;
    /* RK_TAKES_GRAPHS: NULL, or the nodes to run as one model on `inputs`. Then `op` is RK_GRAPH_OP, each
     * node has its own opset and attributes, and the results are the graph's. */
    const rk_graph *graph;
    rk_open_axes open_axes; /* with `static_shapes` */
    /* With an `optimizer`: NULL, or the passes and rules to turn off, separated by semicolons. */
    const char *disabled_passes;
    rk_trace trace;
    /* RK_AUDITED: unless it is NULL, also hold the call to what its operator declares. A breach leaves the
     * status RK_OK, and goes in the reply's message as "what differs: a sentence". `reproduce` gets "what
     * differs" here. */
    const char *audit;
    /* RK_TAKES_DERIVATIVES. RK_UNSUPPORTED is the library's word that it has no such derivative. An
     * expectation that `reproduce` gets with it is about the derivative. */
    rk_derivative derivative;
    bool has_broken_sparse; /* RK_TAKES_PARTS: a sparse input has an index out of range or out of order */
} rk_request;

/* The distance between the values of a quantised tensor, and their range. */
typedef struct rk_quantum {
    double step, least, most;
} rk_quantum;

/* How a plug-in answers a request. */
typedef struct rk_reply rk_reply;
struct rk_reply {
    rk_message message; /* with any status but RK_OK: the library's own words, without a backtrace */
    /* Hands over the next result, which the host copies. Lists are flattened and numbers become 0-d tensors.
     * NULL stands for a result that is absent, or is no dense tensor of a dtype that Rankle has. */
    void (*output)(rk_reply *reply, const DLTensor *tensor);
    /* Brackets the loading of a model: call it with the model's size before, and with 0 after. */
    void (*loading)(rk_reply *reply, size_t model_bytes);
    /* Where the request has a `trace`: the pass at that index of the optimizer's changed the model. */
    void (*fired)(rk_reply *reply, size_t pass);
    /* Or NULL. The last result that was handed over is a quantised tensor, as float32. */
    void (*dequantised)(rk_reply *reply, rk_quantum quantum);
};

enum {
    RK_OPTIONAL = 1 << 0, /* may be omitted */
    RK_LIST = 1 << 1,     /* a list of tensors or of values */
    RK_VARIADIC = 1 << 2, /* the last input, repeated flat, as in ONNX */
    RK_WRITTEN = 1 << 3,  /* the operator writes to it */
    RK_RESULT = 1 << 4,   /* an `out=` tensor: only written, and resized as needed */
    RK_NULLABLE = 1 << 5, /* an attribute, or the items of a tensor list, may be None */
    RK_BOUNDED = 1 << 6,  /* `minimum` applies */
};

typedef struct rk_input_schema {
    const char *name;
    unsigned flags;
    rk_dtypes dtypes;
    int type_group;   /* inputs with the same positive number have one dtype */
    int length_group; /* lists with the same positive number have one length */
    int64_t minimum;  /* the least length of a list */
    /* RK_TAKES_PARTS: all the kinds of value that it takes; 0 for dense ones alone. `dtypes` are those of
     * dense and sparse values, and of a container's tensors. The host then calls with no value whose parts do
     * not fit each other in shape. */
    rk_value_kinds kinds;
} rk_input_schema;

typedef enum rk_attr_type {
    RK_TYPE_INT,
    RK_TYPE_FLOAT,
    RK_TYPE_BOOL,
    RK_TYPE_STRING,
    RK_TYPE_TENSOR,
    RK_TYPE_NUMBER,       /* an int, a float or a bool */
    RK_TYPE_DTYPE,        /* given by name */
    RK_TYPE_DTYPE_NUMBER, /* given as an int, in ONNX's numbering */
    RK_TYPE_SHAPE,        /* a list of ints */
} rk_attr_type;

/* Attributes that the plug-in infers from the inputs, or always leaves at their default, are not listed. */
typedef struct rk_attr_schema {
    const char *name;
    unsigned flags;
    rk_attr_type type;
    rk_dtypes dtypes;           /* for a dtype or a tensor: those allowed */
    const char *const *choices; /* for a string: the values known to be allowed, ending in NULL; or NULL */
    int64_t minimum;            /* of an int, or of a list's length */
    size_t length;              /* of a list, where the schema fixes it; otherwise 0 */
    const rk_attr *preset;      /* the default, where there is one and it is known */
    rk_value_kinds kinds;       /* for a dtype: as in rk_input_schema, of those that have a dtype's name */
} rk_attr_schema;

enum {
    RK_PRIVATE = 1 << 0,        /* fuzzed only when named or asked for */
    RK_RANDOM = 1 << 1,         /* the library marks its results as not repeatable */
    RK_LOADED = 1 << 2,         /* it comes from a file of --load: see rankle/loaded.h */
    RK_AUDITED = 1 << 3,        /* it declares something that a request with `audit` checks */
    RK_DIFFERENTIABLE = 1 << 4, /* the library may have a derivative for it */
};

typedef struct rk_schema {
    const char *op;
    int64_t opset; /* an operator has one schema for each opset that changed it, in rising order */
    unsigned flags;
    const char *left_out; /* why it is never run, or NULL; with a reason, the members below may be empty */
    const rk_input_schema *inputs;
    size_t input_count;
    const rk_attr_schema *attrs;
    size_t attr_count;
    size_t least_outputs, most_outputs;   /* equal unless rk_request.outputs chooses */
    const struct rk_prototype *prototype; /* NULL, or the shapes and values too: see rankle/prototype.h */
    /* The kinds besides dense that are worth a good share of its cases. Others that its arguments take get
     * few.
     */
    rk_value_kinds favoured_kinds;
} rk_schema;

typedef struct rk_files rk_files;
struct rk_files {
    const char *folder; /* where the plug-in is, and so its templates */
    void (*add)(rk_files *files, const char *name, const void *bytes, size_t size);
    const char *templates; /* where Rankle's own templates are */
};

enum {
    RK_TAKES_STRIDES = 1 << 0, /* without it, every operand is contiguous and has no offset */
    RK_TAKES_THREADS = 1 << 1,
    RK_HAS_MODELS = 1 << 2,        /* `constant`, `static_shapes` and `unoptimized` mean something */
    RK_TAKES_GRAPHS = 1 << 3,      /* without it, the host runs a graph node by node */
    RK_OMITS_OUTPUTS = 1 << 4,     /* without it, the host asks for every output, and drops those omitted */
    RK_TAKES_PARTS = 1 << 5,       /* without it, a call with a value made of parts is unsupported */
    RK_TAKES_FILES = 1 << 6,       /* it opens the files of --load: see rankle/loaded.h */
    RK_TAKES_DERIVATIVES = 1 << 7, /* without it, `run` gets no request with a derivative */
    /* A short int32 or int64 operand needs no more alignment than an element has. It then ends at the guard
     * page, so that reading one size too many from it is seen. */
    RK_TAKES_TIGHT_LISTS = 1 << 8,
};

typedef struct rk_plugin {
    int abi; /* RK_PLUGIN_ABI */
    const char *name;
    unsigned abilities;
    size_t alignment; /* of operands' buffers: what the library's users get from its usual allocator */
    /* Starts of the file names of the shared objects that hold the library's own code, ending in NULL. They
     * are what coverage watches. NULL means the LIBRARIES of rankle_add_target, or else the plug-in and
     * the libraries that it is linked to. */
    const char *const *libraries;

    /* Optional. Called once, with the plug-in's folder. The process forks afterwards, so this does all the
     * slow set-up that it can, and leaves no thread that `run` will need. */
    rk_status (*load)(const char *folder, rk_message *message);
    /* Optional. The library's version. */
    const char *(*version)(void);
    /* The operators, which last as long as the process. Called after `load`. An operator that Rankle
     * describes needs only `op` in its schema. */
    const rk_schema *(*schemas)(size_t *count);
    /* RK_INVALID is the library's own refusal. RK_UNSUPPORTED is a call that cannot be made, or that the
     * library's users could not make. Never called before a fork, so it may start threads. */
    rk_status (*run)(const rk_request *request, rk_reply *reply);
    /* Optional; without it, the reproducer is a C file that calls `run`. Adds a repro.py or repro.c, and any
     * other files, without running the operator. The program prints its results and exits with 0. If the
     * library refuses the call, it prints "rejected:" and why, or ends with the library's exception. Given an
     * `expectation` that the result misses, it prints "wrong result", the expected and the actual values, and
     * exits with 1. */
    rk_status (*reproduce)(const rk_request *request, const rk_expectation *expectation, rk_files *files,
                           rk_message *message);
    /* Optional. For a described operator that the library approximates on purpose: the error that it allows
     * itself in a float result, relative above 1 and absolute below. It adds to the operator's tolerance. */
    double (*accuracy)(const char *op);
    /* Optional. What the library does its own way. */
    const struct rk_conventions *conventions;
    /* Optional. The operators that are functions of each element, ending in {0}: see rankle/functions.h. */
    const struct rk_function_operator *functions;
    /* Optional. The graph optimiser: see rankle/optimizer.h. Called after `load`. */
    const struct rk_optimizer *(*optimizer)(void);
} rk_plugin;

__attribute__((visibility("default"))) const rk_plugin *rk_plugin_entry(void);

#ifdef __cplusplus
}
#endif
#endif
