#!/usr/bin/env bats
# Public bugs in released libraries, found again from an empty corpus.

load ../campaign/campaign

# finds OPERATOR TARGET SIGNATURE [OPTION...]: sets $finding to the folder of the one whose signature matches.
finds() {
    run -1 rankle fuzz "$1" --target "$2" --no-seeds --seed 1 --runs 20000 --oracles none --out out "${@:4}"
    finding=out/findings/$(jq -rs --arg text "$3" 'map(select(.signature | test($text)))[0].id' out/findings/*/finding.json)
    holds .reproduced "$finding/finding.json"
}

is_on() {
    run -0 --separate-stderr rankle run "$finding/case.json" --target "$2" --json
    holds --arg status "$1" '.status == $status' <<<"$output"
}

@test "ONNX Runtime 1.16.3: Min overruns float16" {
    finds min onnxruntime@1.16.3 MinMaxMLFloat16
    holds '[.inputs[].shape | reduce .[] as $extent (1; . * $extent)] | add | numbers <= 8' "$finding/case.json"
    run -1 grep -i nan "$finding/case.json"
    [[ -s $finding/repro.py && -s $finding/model.onnx && -s $finding/repro_test.cc ]]
    is_on ok onnxruntime@1.24.2
}

@test "ONNX Runtime 1.24.2: folding ConstantOfShape takes memory out of all proportion" {
    finds constant_of_shape onnxruntime@1.24.2 ConstantFolding --runs 60000
    holds '.kind == "memory"' "$finding/finding.json"
    (($(wc -c <"$finding/model.onnx") < 200))
}

@test "PyTorch 1.13: index_select overruns, under AFL++ too" {
    for engine in libfuzzer afl; do
        rm -rf out
        finds index_select pytorch@system index_select_out_cpu_ --engine "$engine"
        holds '.kind == "out-of-bounds"' "$finding/finding.json"
    done
    is_on rejected pytorch@2.14.1
}

@test "TensorFlow 2.8.0: GRUBlockCell aborts" {
    finds gru_block_cell tensorflow@2.8.0 'failed check'
    is_on rejected tensorflow@2.19.1
}
