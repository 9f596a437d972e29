#!/usr/bin/env bats
# The references that call the library again, on the real libraries. Both faults are on their trackers.

bats_require_minimum_version 1.5.0
load ../holds

setup() {
    rankle="$RANKLE_BUILD/bin/rankle"
    cd "$BATS_TEST_TMPDIR" || return
}

# filled LENGTH VALUE
filled() {
    echo "{\"dtype\": \"float32\", \"shape\": [$1], \"fill\": $2}"
}

@test "a vector loop that disagrees with its tail is one finding, however many references see it" {
    echo "{\"op\": \"aten::fmod.Tensor\", \"inputs\": [$(filled 70 2e33), $(filled 70 3e-12)]}" >case.json
    run -1 "$rankle" triage case.json --target pytorch@2.14.1 --out out
    cat out/findings/*/finding.json | holds -s 'length == 1 and .[0].reproduced and .[0].difference == "non-finite"'
}

@test "float64 shows an overflow on the way to a result that fits" {
    echo "{\"op\": \"onnx::LpNormalization\", \"inputs\": [$(filled 3 7e27)]}" >case.json
    run -1 "$rankle" triage case.json --target onnxruntime@1.24.2 --out out
    cat out/findings/*/finding.json | holds -s 'length == 1 and .[0].reproduced and (.[0].summary | contains("in float64"))'
}

@test "a correct in-place operator is judged by all three, and passes" {
    "$rankle" fuzz aten::atan_ --target pytorch@2.14.1 --runs 1000 --seed 1 --out out
    holds '.operators["aten::atan_"].references | .float64 > 0 and .alone > 0 and .forms > 0' out/stats.json
}

@test "a result is not blamed for the strided indices that its input had" {
    jq -n 'def ints(values): {dtype: "int64", shape: [values | length], values: values};
        {op: "aten::atan_", inputs: [{sparse_csr: {compressed_indices: (ints([0, 1]) + {strides: [2]}), plain_indices: ints([0]),
            values: {dtype: "float32", shape: [1], fill: 1}, shape: ints([1, 1])}}]}' >case.json
    "$rankle" run case.json --target pytorch@2.14.1 --json | holds '.status == "ok"'
}
