#!/usr/bin/env bats
# Each library's own judge of validity, on calls that show no fault.

load ../cli/findings

# judges TARGET CASE: triages a call whose `expected` is untrue, for a reproducer and the command that runs it.
# Then `verdict SED` gives the last line of the target's judge for that reproducer, as the sed script edits it.
judges() {
    echo "$2" >case.json
    run -1 rankle triage case.json --target "$1" --oracles expected --out out
    cd out/findings/*/ || return
    sed '/^print(/q' repro.py >plain.py
    cp "$RANKLE_BUILD/share/rankle/targets/${1%@*}"/validity_*.py repro.py
}

verdict() {
    sed -E "$1" plain.py >call.py
    run -0 --separate-stderr bash -c "$(jq -r .command finding.json)"
}

product='"inputs": [{"dtype": "float32", "shape": [2, 3], "fill": 1}, {"dtype": "float32", "shape": [3, 5], "fill": 1}],
    "expected": [{"dtype": "float32", "shape": [2, 5], "fill": 0}]'

@test "ONNX's checker and reference say valid or invalid" {
    judges onnxruntime@1.24.2 '{"op": "onnx::MatMul", "opset": 13, '"$product}"
    verdict ''
    [[ $output == "valid: "* ]]
    verdict 's/3, 5/4, 5/'
    [[ $output == "invalid: ONNX's checker refuses"* ]]
}

@test "PyTorch's Meta kernels say invalid, or nothing" {
    judges pytorch@2.14.1 '{"op": "aten::mm", '"$product}"
    verdict ''
    [ -z "$output" ]
    verdict 's/3, 5/4, 5/'
    [[ $output == "invalid: PyTorch's Meta kernel refuses"* ]]
}

@test "TensorFlow's shape inference says invalid, or nothing" {
    judges tensorflow@2.19.1 '{"op": "tf::MatMul", '"$product}"
    verdict ''
    [ -z "$output" ]
    verdict 's/3, 5/4, 5/'
    [[ $output == "invalid: TensorFlow's shape inference refuses"* ]]
}
