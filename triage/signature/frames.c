#include "triage/signature/frames.h"

#include "host/text/pattern.h"
#include "triage/signature/function_name.h"

#include <stdlib.h>
#include <string.h>

static GArray *places_in_text(const char *text) {
    g_auto(GStrv) parts = rk_pattern_groups("^(.+) (\\S+?):(\\d{1,9})(?::\\d+)?$", text);
    if (!parts)
        parts = rk_pattern_groups("^(.+) (\\S+\\.(?:c|cc|cpp|h|inc|S))()$", text);
    rk_source_location place = {g_strdup(parts ? parts[1] : text), parts ? g_strdup(parts[2]) : NULL,
                                parts ? (int)strtol(parts[3], NULL, 10) : 0};
    GArray *places = rk_source_locations_new();
    return g_array_append_val(places, place);
}

rk_frame *rk_frame_parse(const char *line) {
    g_auto(GStrv) head = rk_pattern_groups("^ +#(\\d{1,4}) (?:0x[0-9a-f]+ +|(?=in |\\())(.*?)"
                                           "(?: \\(BuildId: \\w+\\))? *$",
                                           line);
    if (!head)
        return NULL;
    /* A name has parentheses, and so may a path; the module's are the last that follow a space. */
    g_auto(GStrv) tail = rk_pattern_groups("^(?:in (.*) )?\\((.*)\\+0x([0-9a-f]+)\\)$", head[2]);
    const char *text = tail ? tail[1] : g_str_has_prefix(head[2], "in ") ? head[2] + 3 : "";
    rk_frame *frame = g_new(rk_frame, 1);
    frame->number = (unsigned)strtoul(head[1], NULL, 10);
    frame->module = g_strdup(tail ? tail[2] : "");
    frame->offset = tail ? g_ascii_strtoull(tail[3], NULL, 16) : 0;
    frame->places = *text ? places_in_text(text) : rk_symbols_places(frame->module, frame->offset);
    return frame;
}

void rk_frame_free(void *data) {
    rk_frame *frame = data;
    g_free(frame->module);
    g_array_unref(frame->places);
    g_free(frame);
}

static const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Of a long name's template arguments, only the lambdas are worth reading. */
static void print_function(const char *function, GString *out) {
    enum { LONGEST_NAME = 200 };
    if (strlen(function) <= LONGEST_NAME) {
        g_string_append_printf(out, " in %s", function);
        return;
    }
    g_auto(GStrv) names = rk_function_names(function);
    g_string_append_printf(out, " in %s", names[0]);
    bool any = false;
    for (size_t i = 1; names[i]; i++) {
        if (strcmp(names[i], names[i - 1]) == 0)
            continue;
        g_string_append_printf(out, "%s%s()::{lambda}", any ? ", " : "<", names[i]);
        any = true;
    }
    g_string_append(out, any ? ">" : "");
}

void rk_frame_print(const rk_frame *frame, GString *out) {
    for (guint i = 0; i < frame->places->len; i++) {
        const rk_source_location *place = &g_array_index(frame->places, rk_source_location, i);
        g_string_append_printf(out, "%s    #%u", i ? "\n" : "", frame->number);
        if (place->function)
            print_function(place->function, out);
        if (place->function && place->file)
            g_string_append_printf(out, " %s:%d", place->file, place->line);
        if (*frame->module)
            g_string_append_printf(out, " (%s+0x%" G_GINT64_MODIFIER "x)", file_name(frame->module),
                                   frame->offset);
        else if (!place->function)
            g_string_append(out, " (<unknown module>)");
    }
}

/* Modules that only ever act on what their caller passed. */
static const char runtime_modules[] =
    "(^|/)(librankle-guard|libc|libm|libpthread|libgcc_s|libstdc\\+\\+|libc\\+\\+(abi)?|ld-linux|linux-vdso|"
    "lib[gi]?omp5?|libclang_rt|lib[alu]b?san|libc10|libabsl\\w*|libmkl\\w*|lib(open|c)?blas\\w*|liblapack|"
    "libsleef)[-.][^/]*$";

static const char helper_files[] =
    "(^|/)kernels/core/(registry|scalar|walk)\\.[ch]$|"
    "(^|/)probes/(budget|report|sanitizer|watchdog)\\.c$|/compiler-rt/|/sysdeps/";

/* A fault in one of these is the fault of whoever called it. */
static const char helpers[] =
    /* the C and C++ runtimes, and the sanitizers */
    "^(__|_Unwind|_mm\\d*_|std::|gsl::|absl::|google::|operator$|"
    "(abort|raise|gsignal|pthread_kill|free|(m|c|re|aligned_)alloc|(posix_)?memalign|mem(cpy|move|set|cmp)|"
    "str(len|cpy|cmp|dup))$|"
    /* Rankle's kernels */
    "rk_(load|store|get|put|move|walk|offset|scalar|output|scratch|report|checker)(_|$)|"
    /* arithmetic that serves any kernel */
    "Eigen(ForTFLite)?::|Mlas|mkl_|Sleef_|cblas_|[sdcz]gemm_|dnnl_|SafeInt|safeint_|"
    /* TensorFlow: logging, tensors and their shapes, allocation, sharding */
    "tsl::|tensorflow::(internal::|port::|thread::|gtl::|errors::|TTypes|Tensor(Shape\\w*|Buffer)?::|"
    "PartialTensorShape::|OpKernelContext::|Op\\w*List::|\\w*Allocator\\w*::|Buffer::|Shard(er)?\\b|Status::|"
    "GetTensor\\w*|Tf(Check)\\w*|functor::SetZeroFunctor)|"
    /* PyTorch: tensors, the dispatcher, loops, copies */
    "c10::|caffe2::|torch::|at::(?!native::|meta::)|at::native::(\\w*loop\\w*|\\w*Loop\\w*|execute_op|"
    "cpu_(serial_)?kernel\\w*|dereference\\w*|unroll_\\w+|DispatchStub\\w*|\\w*copy_(kernel|impl)|copy_|"
    "fill_(kernel|out)?|zero_|clone|contiguous|empty\\w*|resize_\\w*)(::|$)|"
    /* ONNX Runtime: tensors, allocation, broadcasting, sharding */
    "onnxruntime::(concurrency::|common::|Tensor(Shape)?::|OpKernelContext\\w*::|\\w*ExecutionFrame::|"
    "\\w*Allocator\\w*|Allocate\\w+|BFCArena::|\\w*Broadcast(er|Helper|Looper|Iterator|Two|Variadic)\\b|"
    "ParallelizeSingleSpan|M?L?B?Float16\\w*::|math::|narrow|OnnxRuntimeException::)|onnxruntime_float16::)";

/* What lies beyond one of these is the same for every operator. */
static const char entrances[] =
    "^(main$|rk_invoke$|LLVMFuzzer|fuzzer::|_?Py|pybind11::|TFE?_|OrtApis::|"
    "tensorflow::(\\w*Device::Compute|KernelAndDevice|Eager|Execut)|"
    "onnxruntime::(ExecuteKernel|LaunchKernelStep|SequentialExecutor|InferenceSession::))";
static const char host_modules[] = "(^|/)(lib)?python[\\d.]*(\\.so[\\d.]*)?$|/libtorch_python\\.";
static const char host_files[] = "(^|/)(harnesses|targets/\\w+)/\\w+\\.cc?$";

/* C has no namespaces, so its file tells two static functions of one name apart. */
static char *blame(const rk_source_location *place) {
    g_auto(GStrv) names = rk_function_names(place->function);
    for (char **name = names; *name; name++) {
        if (!**name || rk_pattern_matches(helpers, *name))
            continue;
        if (rk_pattern_matches("\\.c$", place->file))
            return g_strdup_printf("%s (%s)", *name, file_name(place->file));
        return g_strdup(*name);
    }
    return NULL;
}

static bool is_entrance(const rk_source_location *place) {
    g_autofree char *name = rk_function_name(place->function);
    return rk_pattern_matches(entrances, name) || rk_pattern_matches(host_files, place->file);
}

/* The kernels live inside their plug-in, so one is a boundary only for a stack that comes from elsewhere. */
static bool leaves_library(const rk_frame *inner, const rk_frame *frame) {
    if (rk_pattern_matches(host_modules, frame->module))
        return true;
    return inner && strcmp(inner->module, frame->module) != 0 &&
           rk_symbols_defines(frame->module, "rk_plugin_entry");
}

char *rk_frames_culprit(const GPtrArray *stack) {
    const rk_frame *inner = NULL;
    for (guint i = 0; i < stack->len; i++) {
        const rk_frame *frame = stack->pdata[i];
        if (rk_pattern_matches(runtime_modules, frame->module))
            continue;
        if (leaves_library(inner, frame))
            return NULL;
        for (guint j = 0; j < frame->places->len; j++) {
            const rk_source_location *place = &g_array_index(frame->places, rk_source_location, j);
            if (!place->function || rk_pattern_matches(helper_files, place->file))
                continue;
            if (is_entrance(place))
                return NULL;
            char *name = blame(place);
            if (name)
                return name;
        }
        if (rk_pattern_matches("\\.so[\\d.]*$", frame->module))
            inner = frame;
    }
    return NULL;
}

char *rk_frames_loading_step(const GPtrArray *stack) {
    static const char folding[] = "onnxruntime::ConstantFolding";
    for (guint i = 0; i < stack->len; i++) {
        const GArray *places = ((const rk_frame *)stack->pdata[i])->places;
        const char *function = g_array_index(places, rk_source_location, places->len - 1).function;
        if (function && g_str_has_prefix(function, folding))
            return g_strdup(folding);
    }
    return NULL;
}
