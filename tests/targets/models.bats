#!/usr/bin/env bats
# Models of several nodes, which triage also runs whole, on the real ONNX Runtime.

load ../cli/findings
load ../cli/models

# two_nodes SECOND_NODE
two_nodes() {
    local floats='type { tensor_type { elem_type: 1 shape { dim { dim_value: 2 } } } }'
    model two.onnx "input { name: 'x' $floats } output { name: 'z' $floats } $(node Neg x y) $1"
}

@test "a model whose nodes pass is run whole, with their inputs" {
    two_nodes "$(node Abs y z)"
    run -0 rankle triage two.onnx --target onnxruntime@1.24.2 --out out
    [[ $output == *"2 of 2 nodes were run, and none fails alone; nor does the whole model"* ]]
}

@test "a model that cannot be run whole is not said to pass" {
    two_nodes "$(node Add 'y absent' z)"
    run -0 rankle triage two.onnx --target onnxruntime@1.24.2 --out out
    [[ $output == *"the whole model could not be run: "*absent* ]]
}
