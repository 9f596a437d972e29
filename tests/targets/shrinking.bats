#!/usr/bin/env bats
# Public bugs in released libraries, handed in as large random tensors.

load ../cli/findings

# shrinks TARGET ELEMENTS CASE: CASE is a jq expression, in which noise(DTYPE; SHAPE) is a tensor of random
# values, some of them NaN. Sets $finding to the folder of the finding that the case itself gives.
shrinks() {
    target=$1
    jq -n 'def noise($dtype; $shape): {$dtype, $shape, values: [
            foreach range(reduce $shape[] as $size (1; . * $size)) as $_ ($shape | add // 1 | . + 1; . * 75 % 65537)
            | if . % 19 == 0 then "nan" else . % 2001 / 8 - 125 end]};'"$3" >large.json
    run -1 --separate-stderr rankle triage large.json --target "$target" --out out --json
    finding=out/findings/$(jq -r '.[0].id' <<<"$output")
    holds '(.replays | numbers) <= 500 and .reproduced' "$finding/finding.json"
    holds "[.inputs[].shape | reduce .[] as \$size (1; . * \$size)] | add | numbers <= $2" "$finding/case.json"
    run -1 grep -q nan "$finding/case.json"
}

is_explained_as() {
    run -0 jq -r .explanation "$finding/finding.json"
    [[ $output == "$1"* ]]
    run -0 rankle run "$finding/passing.json" --target "$target"
}

@test "PyTorch 1.13: index_select of a scalar" {
    shrinks pytorch@system 3 '{op: "aten::index_select", attrs: {dim: -1},
        inputs: [noise("float64"; []), {dtype: "int32", shape: [5003], fill: 0}]}'
    is_explained_as "fails when self has rank 0"
    grep -qF 'torch.index_select(' "$finding/repro.py"
    grep -q 'write just past the end of a block of 4 bytes' "$finding/issue.md"
}

@test "ONNX Runtime 1.16.3: Min of float16" {
    shrinks onnxruntime@1.16.3 12 '{op: "onnx::Min", opset: 12,
        inputs: [noise("float16"; [97, 131]), noise("float16"; [97, 1])]}'
    is_explained_as "fails when input 0 is broadcast against input 1 and input 0 is float16; values don't matter"
    grep -qF 'OpTester test("Min", 12);' "$finding/repro_test.cc"
    grep -q 'AddOutput<MLFloat16>(.*MLFloat16(1.0f)' "$finding/repro_test.cc"
    run -0 rankle run "$finding/case.json" --target onnxruntime@1.24.2
}

@test "ONNX Runtime 1.16.3: Min of float16 shrinks from the vector loop to the scalar one" {
    shrinks onnxruntime@1.16.3 4 '{op: "onnx::Min", opset: 13,
        inputs: [[2], [2, 2, 2, 2]] | map({dtype: "float16", shape: ., fill: 1})}'
    holds '(.trigger | test("is broadcast")) and (.sites | length > 1)' "$finding/finding.json"
}

@test "TensorFlow 2.8.0: GRUBlockCell with wrong ranks" {
    shrinks tensorflow@2.8.0 11 '{op: "tf::GRUBlockCell",
        inputs: [[23, 0, 19], [23, 31, 5], [31, 62, 3, 1, 2, 1], [31, 31, 7], [62], [31]] | map(noise("float32"; .))}'
    is_explained_as "fails when w_c has rank 3"
    grep -qF 'tf.raw_ops.GRUBlockCell(' "$finding/repro.py"
    grep -qF 'Check failed: NDIMS == dims()' "$finding/log.txt"
}

@test "ONNX Runtime 1.24.2: ConstantOfShape folded while loading" {
    shrinks onnxruntime@1.24.2 1 '{op: "onnx::ConstantOfShape", opset: 12, attrs: {value: noise("float64"; [1])},
        inputs: [{dtype: "int64", shape: [7], values: [37, 5, 29, 53, 3, 61, 7], constant: true}]}'
    is_explained_as 'fails when input holds '
    holds '.trigger | endswith("input is an initializer")' "$finding/finding.json"
    (($(wc -c <"$finding/model.onnx") <= 68))
    grep -qE 'loading a model of [0-9]{2} bytes asks for [0-9]{9,} bytes' "$finding/issue.md"
    run -1 rankle run "$finding/model.onnx" --target "$target"
}
