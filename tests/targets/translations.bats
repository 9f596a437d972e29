#!/usr/bin/env bats
# A description serves each of a library's operators that means the same.

bats_require_minimum_version 1.5.0

setup() {
    rankle="$RANKLE_BUILD/bin/rankle"
    cd "$BATS_TEST_TMPDIR" || return
}

# mirror VIA [MORE]
mirror() {
    echo '{"op": "pad", "attrs": {"mode": "reflect", "via": "'"$1"'"}, "inputs": [
        {"dtype": "float32", "shape": [1, 3], "values": [1, 2, 3]},
        {"dtype": "int64", "shape": [4], "values": [0, 1, 0, 1]}]'"${2:+, $2}}" >case.json
}

# runs TARGET FILTER
runs() {
    "$rankle" run case.json --target "$1" --json | tee /dev/stderr | jq -e "$2"
}

@test "via chooses the operator, where the target has it" {
    mirror aten::reflection_pad1d
    runs pytorch@2.14.1 '.outputs[0].values == [2, 1, 2, 3, 2]'
    runs onnxruntime@1.24.2 '.outputs[0].values == [2, 1, 2, 3, 2]'
    mirror aten::constant_pad_nd
    runs pytorch@2.14.1 '.status == "unsupported"'
}

@test "the reference alone judges a native operator" {
    "$rankle" fuzz aten::pad aten::absolute --target pytorch@2.14.1 --oracles reference --runs 1000 --seed 1 \
        --no-coverage --fail-on none --out out
    jq -e '[.operators[].compared] | length == 2 and all(. > 20)' out/stats.json
}

@test "the issue and a suppression speak of the operator that was called" {
    # The expected values are wrong on purpose.
    mirror aten::reflection_pad1d '"expected": [{"dtype": "float32", "shape": [1, 5], "fill": 9}]'
    run -1 "$rankle" triage case.json --target pytorch@2.14.1 --out out
    grep -F "# reflection_pad1d returns " out/findings/*/issue.md
    printf '[known]\noperator = aten::reflection_pad1d\ncondition = %s\n' 'value(padding, 1) == 1' >known.ini
    run -0 "$rankle" triage case.json --target pytorch@2.14.1 --out again --suppressions known.ini
}
