#!/usr/bin/env bats
# Debian's oneDNN. `rankle run` checks each result against the reference.

bats_require_minimum_version 1.5.0
load ../holds
load ../cli/toy

setup_file() {
    # The same kernels on every processor.
    export PATH="$RANKLE_BUILD/bin:$PATH" ONEDNN_MAX_CPU_ISA=AVX2
    rankle install onednn@system
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# tensor SHAPE VALUES [DTYPE]
tensor() {
    echo "{\"dtype\": \"${3:-float32}\", \"shape\": [$1], \"values\": [$2]}"
}

# gives FILTER OP ATTRS INPUT...
gives() {
    local IFS=,
    echo "{\"op\": \"onnx::$2\", \"attrs\": {$3}, \"inputs\": [${*:4}]}" >case.json
    rankle run case.json --target "${TARGET:-onednn@system}" --json | tee result.json
    holds "$1" result.json
}

# equals VALUES OP ATTRS INPUT...
equals() {
    gives ".status == \"ok\" and .outputs[0].values == [$1]" "${@:2}"
}

unsupported() {
    gives '.status == "unsupported"' "$@"
}

@test "products, windows and softmax give known values" {
    local row
    row=$(tensor 1,1,5 1,2,3,4,5)
    equals 17,39 MatMul '' "$(tensor 2,2 1,2,3,4)" "$(tensor 2 5,6)"
    equals 120,142 Conv '"dilations": [2], "strides": [2], "pads": [1, 0]' "$row" "$(tensor 1,1,2 1,10)" \
        "$(tensor 1 100)"
    equals 1,10,2,20,0 ConvTranspose '"strides": [2], "output_padding": [1]' "$(tensor 1,1,2 1,2)" \
        "$(tensor 1,1,2 1,10)"
    equals 2,4,5 MaxPool '"kernel_shape": [2], "strides": [2], "ceil_mode": 1' "$row"
    equals 0.5,2.5,4.5 AveragePool '"kernel_shape": [2], "strides": [2], "pads": [1, 0], "count_include_pad": 1' "$row"
    equals 0.5,1,0.5,0 Softmax '"axis": 0' "$(tensor 2,2 3,0,3,-1000)"
}

@test "each function of one element is the reference's" {
    for op in Abs Exp Gelu Log Relu Round Sigmoid Softplus Sqrt Tanh LogSoftmax; do
        gives '.status == "ok"' "$op" '' "$(tensor 2 2.5,12)"
    done
    gives '.status == "ok"' Gelu '"approximate": "tanh"' "$(tensor 2 -2.5,2)"
}

@test "where oneDNN means something else, the call is unsupported" {
    local row
    row=$(tensor 1,1,3 1,2,3)
    unsupported Add '' "$(tensor 1 200 uint8)" "$(tensor 1 100 uint8)"
    unsupported Max '' "$(tensor 1 '"nan"')" "$(tensor 1 1)"
    unsupported Relu '' "$(tensor 1 '"-inf"')"
    unsupported Sub '' "$(tensor 1 1)" "$(tensor 2 1,2)"
    unsupported MatMul '' "$(tensor 1,0 '')" "$(tensor 0,1 '')"
    unsupported AveragePool '"kernel_shape": [2], "strides": [2], "ceil_mode": 1, "count_include_pad": 1' "$row"
}

@test "generated calls agree with the reference" {
    run -0 rankle fuzz add average_pool concat conv conv_transpose div matmul max max_pool min mul reduce_max \
        reduce_mean reduce_min reduce_prod reduce_sum softmax sub transpose \
        --target onednn@system --runs 500 --seed 1 --no-seeds --out out
    holds '.operators | length == 19 and all(.compared >= 20) and .conv.blocks > 100' out/stats.json
}

@test "a call may use threads, after a worker has forked" {
    echo '{"op": "onnx::MatMul", "threads": 3, "inputs": [{"dtype": "float32", "shape": [64, 256], "fill": 1},
           {"dtype": "float32", "shape": [256, 64], "fill": 2, "strides": [1, 256]}]}' >case.json
    rankle run case.json --target onednn@system --json | holds '.status == "ok" and .compared'
}

@test "the same files build as a user's project, with its harnesses" {
    CC=clang CXX=clang++ LIB_FUZZING_ENGINE=-fsanitize=fuzzer CFLAGS=-fsanitize=fuzzer-no-link \
        build_project "$RANKLE_BUILD" "$RANKLE_BUILD/share/rankle/targets/onednn" harnesses
    harnesses/rankle/harnesses/onednn_matmul -seed=1 -runs=500
    build_project "$RANKLE_BUILD" "$RANKLE_BUILD/share/rankle/targets/onednn" build
    TARGET=build/rankle/onednn.so equals 4,6 Add '' "$(tensor 2 1,2)" "$(tensor 2 3,4)"
}
