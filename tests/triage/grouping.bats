#!/usr/bin/env bats
# Many inputs, one finding. Every fault here is injected.

load ../cli/findings

@test "50 different failing inputs give one finding for each fault" {
    for patch in "$BATS_TEST_DIRNAME"/../faults/*.patch; do
        fault=$(basename "$patch" .patch) hangs=() limits=(--memory-cap 32)
        echo "$fault"
        if grep -qx 'Kind: hang' "$patch"; then
            hangs=(hangs) limits+=(--timeout 0.1)
        fi
        mkdir "$fault"
        "$RANKLE_BUILD/tests/failing-cases" "$(plugin "$fault")" "$(sed -n 's/^Operator: //p' "$patch")" 50 "$fault" "${hangs[@]}"
        run -1 rankle triage "$fault" --target "$(plugin "$fault")" --out "$fault.out" "${limits[@]}"
        holds --slurp 'length == 1 and .[0].count == 50 and .[0].reproduced and .[0].trigger' "$fault.out"/findings/*/finding.json
    done
}

@test "large random tensors shrink to the least, and only the shapes and the dtype are blamed" {
    jq -n '{op: "onnx::Min", opset: 13, inputs: [[97, 131], [97, 1]] | map({dtype: "float16", shape: .,
        values: [range(.[0] * .[1]) | if . % 19 == 0 then "nan" else . * 7919 % 1009 / 8 end]})}' >large.json
    run -1 rankle triage large.json --target "$(plugin min-broadcast-overrun)" --out out
    holds '[.inputs[].shape | reduce .[] as $size (1; . * $size)] | add | numbers <= 6' out/findings/*/case.json
    run -1 grep -q nan out/findings/*/case.json
    holds '(.replays | numbers) <= 100' out/findings/*/finding.json
    [ "$(jq -r .explanation out/findings/*/finding.json)" = \
        "fails when input 1 is broadcast along its last axis and input 0 is float16; values don't matter" ]
    run -0 rankle run out/findings/*/passing.json --target "$(plugin min-broadcast-overrun)"
}

@test "a strided tensor shrinks together with the shape that is asked for" {
    jq -n '{op: "onnx::Reshape", opset: 14, inputs: [{dtype: "float32", shape: [31, 2, 2], fill: 1, strides: [12, 6, 3]},
        {dtype: "int64", shape: [2], values: [62, 2]}]}' >large.json
    run -1 rankle triage large.json --target "$(plugin reshape-stride-overrun)" --out out
    holds '.inputs | map(.shape) == [[2], [1]] and .[0].strides == [2]' out/findings/*/case.json
}
