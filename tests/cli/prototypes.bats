#!/usr/bin/env bats
# Operators that Rankle does not describe, in a small library with injected faults.

bats_require_minimum_version 1.5.0
load ../holds
load toy

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export PATH="$RANKLE_BUILD/bin:$PATH"
    read -ra flags < <(PKG_CONFIG_PATH="$RANKLE_BUILD/lib/pkgconfig" pkg-config --cflags --libs rankle)
}

# library CODE: ./libown.so, whose own_gather runs CODE first.
library() {
    cat >own.c <<END
#include <assert.h>
#include <stdlib.h>
#include <string.h>
void own_gather(const float *table, const int *ids, float *rows, long count, long width) {
    $1
    for (long i = 0; i < count; i++)
        memcpy(rows + i * width, table + ids[i] * width, width * sizeof *rows);
}
END
    cc -g -O1 -fstack-protector-all -shared -fPIC -o libown.so own.c
}

# adapter [MORE MEMBERS [CODE]]: ./own.so, whose function runs CODE first.
adapter() {
    cat >adapter.c <<END
#include <rankle/adapter.h>
void own_gather(const float *table, const int *ids, float *rows, long count, long width);
static rk_status gather(rk_call *call) {
    ${2:-}
    own_gather(call->inputs[0].data, call->inputs[1].data, call->outputs->data, rk_named_int("k"), rk_named_int("n"));
    return RK_OK;
}
const rk_plugin *rk_plugin_entry(void) {
    static const rk_binding bindings[] = {
        {"${PROTOTYPE:-gather(float table[rows, n], int ids[k] in [0, rows)) -> [k, n]}", gather, ${1:-0}}, {0}};
    return rk_adapt((rk_plugin){.name = "own"}, bindings);
}
END
    cc -g -shared -fPIC -o own.so adapter.c -L. -lown "-Wl,-rpath,$PWD" "${flags[@]}"
}

fuzz() {
    rankle fuzz --target ./own.so --runs 3000 --seed 1 --out "${1:-out}"
}

@test "a library that checks nothing gets only calls that keep to the prototype, with coverage" {
    library ''
    adapter
    run -0 rankle fuzz gather --target ./own.so --runs 3000 --seed 1 --out out --list-blocks blocks
    holds '.operators["own::gather"] | .accepted > .cases / 4 and .compared > 30' out/stats.json
    grep libown.so blocks
}

@test "an injected overrun is one finding, with a reproducer" {
    library 'if (width == 3 && count) rows[count * width] = 0;'
    adapter
    run -1 fuzz
    [ "$(findings out '[.kind, .reproduced] | @tsv')" = $'out-of-bounds\ttrue' ]
    holds '.inputs | .[0].shape[1] == 3 and .[1].shape == [1]' out/findings/*/case.json
}

@test "each assert is a finding, unless the binding says that asserts reject input" {
    library 'assert(width != 2); assert(width != 3); if (count == 2) abort();'
    adapter
    run -1 fuzz
    [ "$(findings out .kind | uniq -c | xargs)" = '3 abort' ]
    adapter '.asserts_reject = true'
    run -0 fuzz rejecting
    holds '.operators[] | .accepted > 100 and .deaths == 0' rejecting/stats.json
    adapter '.asserts_reject = true' 'rk_input_accepted();'
    run -1 fuzz accepted
    [ "$(findings accepted .signature)" = "$(findings out .signature)" ]
}

@test "an injected smashed stack aborts too, and is no rejection" {
    library 'assert(width != 2); volatile char near[8], *volatile at = near; if (width == 3) at[8] = 1;'
    adapter '.asserts_reject = true'
    run -1 fuzz
    [ "$(findings out .kind)" = out-of-bounds ]
}

@test "a mistake in a prototype, or in the use of one, is named" {
    library ''
    PROTOTYPE='gather(float table[rows, n], int ids[k) -> [k, n]' adapter
    run -2 fuzz
    [[ $output == *"is no prototype: expected ',' or ']' at \") -> [k, n]\""* ]]
    adapter 0 'rk_named_int("width");'
    run -2 fuzz
    [[ $output == *'asks for the int "width", which is not in'* ]]
}

@test "a plug-in with a run of its own has its request under rk_answer, and coverage in LIBRARIES" {
    library ''
    cat >adapter.c <<'END'
#include <rankle/adapter.h>
void own_gather(const float *table, const int *ids, float *rows, long count, long width);
static rk_status kernel(rk_call *call) {
    own_gather(0, 0, 0, 0, 0);
    return rk_current_request()->threads == 1 ? rk_relu(call) : RK_UNSUPPORTED;
}
static rk_status run(const rk_request *request, rk_reply *reply) {
    return rk_answer(request, reply, kernel);
}
static const rk_schema *schemas(size_t *count) {
    static const rk_schema all[] = {{.op = "onnx::Relu"}};
    *count = 1;
    return all;
}
const rk_plugin *rk_plugin_entry(void) {
    static const rk_plugin plugin = {.abi = RK_PLUGIN_ABI, .name = "own", .schemas = schemas, .run = run};
    return &plugin;
}
END
    printf '%s\n' 'cmake_minimum_required(VERSION 3.20)' 'project(Own C)' 'add_library(own SHARED own.c)' \
        'find_package(Rankle REQUIRED)' 'rankle_add_target(own SOURCES adapter.c LIBRARIES own)' >CMakeLists.txt
    build_project "$RANKLE_BUILD" . build
    run -0 rankle fuzz --target build/rankle/own.so --runs 200 --seed 1 --out out --list-blocks blocks
    grep libown.so blocks
    run -1 grep '^own.so+' blocks
}
