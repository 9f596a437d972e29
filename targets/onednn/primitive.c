#include "primitive.h"

/* Found in whichever OpenMP runtime oneDNN brings, and NULL in a build that has none. */
extern void omp_set_num_threads(int count) __attribute__((weak));

static dnnl_engine_t engine;
static dnnl_stream_t stream;

/* Nothing here enters a parallel region: OpenMP's threads would not survive the fork that follows. */
rk_status rk_dnnl_load(const char *folder, rk_message *message) {
    (void)folder;
    /* With no cache of primitives, a case does not depend on those before it. */
    dnnl_status_t status = dnnl_set_primitive_cache_capacity(0);
    if (status == dnnl_success)
        status = dnnl_engine_create(&engine, dnnl_cpu, 0);
    if (status == dnnl_success)
        status = dnnl_stream_create(&stream, engine, dnnl_stream_default_flags);
    if (status != dnnl_success)
        return RK_FAIL(message, RK_INVALID, "oneDNN does not start: %s", dnnl_status2str(status));
    return RK_OK;
}

static dnnl_status_t execute(const_dnnl_primitive_desc_t plan, int count, const dnnl_exec_arg_t *arguments) {
    dnnl_primitive_t primitive = NULL;
    dnnl_status_t status = dnnl_primitive_create(&primitive, plan);
    if (status == dnnl_success)
        status = dnnl_primitive_execute(primitive, stream, count, arguments);
    if (status == dnnl_success)
        status = dnnl_stream_wait(stream);
    dnnl_primitive_destroy(primitive);
    return status;
}

static dnnl_status_t reorder(dnnl_memory_t from, dnnl_memory_t to) {
    const dnnl_memory_desc_t *source, *result;
    dnnl_memory_get_memory_desc(from, &source);
    dnnl_memory_get_memory_desc(to, &result);
    dnnl_primitive_desc_t plan = NULL;
    dnnl_status_t status = dnnl_reorder_primitive_desc_create(&plan, source, engine, result, engine, NULL);
    if (status == dnnl_success)
        status = execute(plan, 2, (dnnl_exec_arg_t[]){{DNNL_ARG_FROM, from}, {DNNL_ARG_TO, to}});
    dnnl_primitive_desc_destroy(plan);
    return status;
}

rk_status rk_dnnl_run_plan(rk_call *call, dnnl_primitive_desc_t plan, const operand *operands, int count) {
    dnnl_memory_t given[RK_MAX_INPUTS + 1] = {0}, wanted[RK_MAX_INPUTS + 1] = {0};
    dnnl_exec_arg_t arguments[RK_MAX_INPUTS + 1];
    dnnl_status_t status = dnnl_success;
    int last = count - 1;
    for (int i = 0; status == dnnl_success && i < count; i++) {
        const operand *own = &operands[i];
        const dnnl_memory_desc_t *layout =
            dnnl_primitive_desc_query_md(plan, dnnl_query_exec_arg_md, own->role);
        status = dnnl_memory_create(&given[i], &own->layout, engine, own->data);
        if (status == dnnl_success && !dnnl_memory_desc_equal(layout, &own->layout))
            status = dnnl_memory_create(&wanted[i], layout, engine, DNNL_MEMORY_ALLOCATE);
        if (status == dnnl_success && wanted[i] && i != last)
            status = reorder(given[i], wanted[i]);
        arguments[i] = (dnnl_exec_arg_t){own->role, wanted[i] ? wanted[i] : given[i]};
    }
    if (status == dnnl_success)
        status = execute(plan, count, arguments);
    if (status == dnnl_success && wanted[last])
        status = reorder(wanted[last], given[last]);
    for (int i = 0; i < count; i++) {
        dnnl_memory_destroy(given[i]);
        dnnl_memory_destroy(wanted[i]);
    }
    dnnl_primitive_desc_destroy(plan);
    return status_of(call, status);
}

dnnl_engine_t rk_dnnl_planning_engine(void) {
    if (omp_set_num_threads)
        omp_set_num_threads(rk_current_request()->threads);
    return engine;
}

rk_status rk_dnnl_run_operation(rk_call *call, const_dnnl_op_desc_t operation, const operand *operands,
                                int count) {
    for (int i = 0; i < count - 1 && rk_shape_count(&call->outputs->shape) > 0; i++)
        if (dnnl_memory_desc_get_size(&operands[i].layout) == 0)
            return differs(call, "need not write a result when an operand is empty");
    dnnl_primitive_desc_t plan;
    DNNL_TRY(dnnl_primitive_desc_create(&plan, operation, NULL, rk_dnnl_planning_engine(), NULL));
    return rk_dnnl_run_plan(call, plan, operands, count);
}
