#!/usr/bin/env bats
# The tutorial: the example library with its injected faults, against an installation whose path has a space.

bats_require_minimum_version 1.5.0
load ../holds
load toy

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    export PREFIX="$PWD/my prefix" TOY="$PWD/my toy"
    export PATH="$PREFIX/bin:$PATH"
    cmake --install "$RANKLE_BUILD" --prefix "$PREFIX" >/dev/null
    copy_toy "$PREFIX" "$TOY"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# finds_overrun PLUGIN CLANG_OPTION...: leaves the finding's reproducer built as ./repro.
finds_overrun() {
    local plugin=$PWD/$1 folder
    run -1 rankle fuzz relu --target "$plugin" --runs 2000 --seed 1 --oracles none --out out
    [ "$(findings out '[.kind, .reproduced] | @tsv')" = $'out-of-bounds\ttrue' ]
    [[ $(findings out .signature) == *toy_relu* ]]
    holds '.operators[].blocks > 0' out/stats.json
    folder=$(echo out/findings/*)
    holds '[.inputs[].shape] == [[3]]' "$folder/case.json"
    clang "${@:2}" -I "$PREFIX/include" "$folder/repro.c" "$plugin" -L "$PREFIX/lib" -lrankle-plugin \
        -lrankle-kernels -lm -o repro
}

# with_bindings ROWS: a project in ./sources whose adapter has this table.
with_bindings() {
    cp -R "$TOY" sources
    cat >sources/adapter.c <<END
#include <rankle/adapter.h>
static rk_status tell(rk_call *call) {
    return RK_FAIL(&call->message, RK_INVALID, "variant %d, %zu in, %zu out", rk_variant(), call->input_count,
                   call->output_count);
}
static rk_status nearly_two(rk_call *call) {
    *(float *)call->outputs->data = 2.001F;
    return RK_OK;
}
const rk_plugin *rk_plugin_entry(void) {
    static const rk_binding bindings[] = {$1, {0}};
    return rk_adapt((rk_plugin){.name = "toy"}, bindings);
}
END
    build_project "$PREFIX" sources build
}

# answer OP OPSET INPUT...: the status and the message.
answer() {
    local IFS=,
    echo "{\"op\": \"$1\", \"opset\": $2, \"inputs\": [${*:3}]}" >case.json
    rankle run case.json --target build/rankle/toy.so --json | jq --raw-output '"\(.status): \(.message)"'
}

@test "without the injected faults there is no finding, and results are compared" {
    build_project "$RANKLE_BUILD" "$PREFIX/share/rankle/examples/toy" build
    run -0 rankle fuzz --target build/rankle/toy.so --runs 3000 --seed 1 --out out
    holds '.operators | keys == ["matmul", "relu", "softmax"] and all(.compared > 30)' out/stats.json
}

@test "a stock shared library: the injected overrun is found, minimised and reproduced" {
    build_project "$PREFIX" "$TOY" 'stock build' -DBUILD_SHARED_LIBS=ON
    finds_overrun 'stock build/rankle/toy.so'
    ln -s "$PREFIX/lib/rankle/librankle-guard.so" guard.so
    run ! env LD_PRELOAD=./guard.so ./repro
    [[ $output == *out-of-bounds* ]]
}

@test "an instrumented library: the same, under AddressSanitizer" {
    CC=clang CXX=clang++ build_project "$PREFIX" "$TOY" 'checked build' -DRANKLE_INSTRUMENT=ON
    finds_overrun 'checked build/rankle/toy.so' -fsanitize=address,undefined
    run ! ./repro
    [[ $output == *heap-buffer-overflow*toy_relu* ]]
}

@test "the injected wrong result is found, and its reproducer passes once the fault is gone" {
    cp -R "$TOY" sources
    build_project "$PREFIX" sources build
    run -1 rankle fuzz softmax --target build/rankle/toy.so --runs 3000 --seed 1 --out out
    [ "$(findings out '[.kind, .reproduced] | @tsv' | uniq)" = $'wrong-result\ttrue' ]
    local reproducers=(out/findings/*/repro.c)
    clang -I "$PREFIX/include" "${reproducers[0]}" build/rankle/toy.so -L "$PREFIX/lib" -lrankle-plugin \
        -lrankle-kernels -lm -o repro
    run -1 ./repro
    [[ $output == *"wrong result"* ]]
    patch --silent --reverse -p1 -d sources -i injected-faults.patch
    cmake --build build
    ./repro
}

@test "harnesses built as OSS-Fuzz builds them find the injected faults, wherever they are moved" {
    local flags='-O1 -g -fsanitize=address,fuzzer-no-link'
    CC=clang CXX=clang++ CFLAGS=$flags CXXFLAGS=$flags LIB_FUZZING_ENGINE=-fsanitize=fuzzer \
        build_project "$PREFIX" "$TOY" build
    mv build/rankle/harnesses out
    rm -r build
    run ! out/toy_relu -seed=1 -runs=200000
    [[ $output == *heap-buffer-overflow*toy_relu* ]]
    run ! out/toy_softmax -seed=1 -runs=200000
    [[ $output == *wrong-result* ]]
    out/toy_matmul -seed=1 -runs=2000
}

@test "a binding gets valid calls with their outputs, and an unchecked one gets all" {
    with_bindings '{"add", tell, RK_FLOATS, .variant = 7}, {"onnx::Sub", tell, .unchecked = true}'
    local two='{"dtype": "float32", "shape": [2], "fill": 1}' three='{"dtype": "float32", "shape": [3], "fill": 1}'
    [ "$(answer onnx::Add 14 "$two" "$two")" = "rejected: variant 7, 2 in, 1 out" ]
    [[ $(answer onnx::Add 14 "$two" "$three") == "rejected: shapes "*" do not broadcast" ]]
    [ "$(answer onnx::Add 14 "${two/float/int}" "${two/float/int}")" = "unsupported: toy has no add for int32" ]
    [[ $(answer onnx::Add 6 "$two" "$two") == "unsupported: "*opset ]]
    [ "$(answer onnx::Sub 14 "$two" "$three")" = "rejected: variant 0, 2 in, 0 out" ]
}

@test "a result may be off by the accuracy that its binding admits to, and no more" {
    with_bindings '{"sqrt", nearly_two, .accuracy = 6e-4}, {"abs", nearly_two, .accuracy = 4e-4}'
    [[ $(answer onnx::Sqrt 13 '{"dtype": "float32", "shape": [1], "fill": 4}') == ok:* ]]
    [[ $(answer onnx::Abs 13 '{"dtype": "float32", "shape": [1], "fill": 2}') == finding:* ]]
}

@test "a binding of an unknown operator is refused by name" {
    with_bindings '{"rellu", tell}'
    run -2 rankle ops --target build/rankle/toy.so
    [[ $output == *"toy binds 'rellu', which is no described operator"* ]]
}

@test "instrumenting with another compiler than clang is refused" {
    CC=gcc CXX=g++ run ! build_project "$PREFIX" "$TOY" build -DRANKLE_INSTRUMENT=ON
    [[ $output == *"RANKLE_INSTRUMENT needs clang"* ]]
}
