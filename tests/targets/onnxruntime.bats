#!/usr/bin/env bats
# ONNX Runtime's released binaries. RANKLE_ORT_OLD and RANKLE_ORT_NEW may name installed copies of the two.

bats_require_minimum_version 1.5.0
load ../holds

setup_file() {
    export OLD="${RANKLE_ORT_OLD:-onnxruntime@1.16.3}" NEW="${RANKLE_ORT_NEW:-onnxruntime@1.24.2}"
    export PATH="$RANKLE_BUILD/bin:$PATH"
    rankle install "$OLD"
    rankle install "$NEW"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# Writes case.json: the minimum of a 5x3 matrix of twos and a column, in the given dtype.
write_min() {
    cat >case.json <<EOF
{"op": "onnx::Min", "opset": 13, "inputs": [
  {"dtype": "$1", "shape": [5, 3], "fill": 2},
  {"dtype": "$1", "shape": [5, 1], "values": [1, 2, 3, 4, 5]}]}
EOF
}

@test "the adapter passes its own tests on both releases" {
    "$RANKLE_BUILD/tests/test_onnxruntime_plugin" "$OLD" .
    "$RANKLE_BUILD/tests/test_onnxruntime_plugin" "$NEW" .
}

@test "ops lists standard and contributed operators" {
    run -0 --separate-stderr rankle ops --target "$NEW" --json
    holds 'length >= 230' <<<"$output"
    holds 'map(.name) | contains(["onnx::Conv", "com.microsoft::Gelu", "ai.onnx.ml::Scaler"])' <<<"$output"
}

@test "a valid case gives its results" {
    write_min float32
    run -0 --separate-stderr rankle run case.json --target "$OLD" --json
    holds '.status == "ok" and .outputs[0].shape == [5, 3] and .outputs[0].values[2:4] == [1, 2]' <<<"$output"
}

@test "the library's own error is a rejection" {
    write_min float32
    sed -i 's/\[5, 3\]/[4, 3]/' case.json
    run -0 --separate-stderr rankle run case.json --target "$NEW" --json
    holds '.status == "rejected"' <<<"$output"
}

@test "Min overruns float16 on 1.16.3, and not on 1.24.2" {
    write_min float16
    run -1 --separate-stderr rankle run case.json --target "$OLD" --json
    holds '.kind == "out-of-bounds"' <<<"$output"
    run -0 --separate-stderr rankle run case.json --target "$NEW" --json
    holds '.status == "ok"' <<<"$output"
}

@test "a huge result is a finding only when loading makes it" {
    cat >case.json <<EOF
{"op": "onnx::ConstantOfShape", "opset": 13, "inputs": [{"dtype": "int64", "shape": [3], "fill": 2000}]}
EOF
    run -2 --separate-stderr rankle run case.json --target "$NEW" --json
    holds '.status == "over-budget"' <<<"$output"
    sed -i 's/"fill"/"constant": true, &/' case.json
    run -1 --separate-stderr rankle run case.json --target "$NEW" --json
    holds '.kind == "memory"' <<<"$output"
}

@test "a request for much memory is tried again with constants, where loading would make it" {
    run -1 --separate-stderr rankle fuzz onnx::Expand --target "$NEW" --no-seeds --oracles none --seed 1 --runs 2000 --json
    holds 'any(.findings[]; .signature == "excessive allocation in onnxruntime::ConstantFolding")' <<<"$output"
}
