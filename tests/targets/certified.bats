#!/usr/bin/env bats
# Certified values on the real libraries: each table of functions loads, and gives its arguments in order.

bats_require_minimum_version 1.5.0
load ../holds

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# is_certified TARGET OPERATOR. A crash on a malformed shape may turn up too, and says nothing about the values.
is_certified() {
    "$RANKLE_BUILD/bin/rankle" fuzz "$2" --target "$1" --oracles reference --no-seeds --seed 1 --runs 1500 --out out \
        --fail-on none --json | holds '.findings | all(.kind != "wrong-result")'
    holds 'any(.. | objects; .certified > 20)' out/stats.json
}

@test "ONNX Runtime's Selu has the certified values" {
    is_certified onnxruntime@1.24.2 onnx::Selu
}

@test "TensorFlow's Atan2 has the certified values" {
    is_certified tensorflow@2.19.1 tf::Atan2
}

@test "PyTorch's xlogy, with a number first, has the certified values" {
    is_certified pytorch@2.14.1 aten::xlogy.Scalar_Self
}
