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
    run -2 rankle triage two.onnx --target onnxruntime@1.24.2 --out out
    [[ $output == *"the whole model could not be run: "*absent* ]]
}

@test "a division by zero is a finding, wherever the model hides it" {
    hidden_divisions 6 0
    run -1 --separate-stderr rankle triage branch loop function external sets --target onnxruntime@1.24.2 --out out --json
    holds 'map(select(.id).file | split("/")[0]) == ["branch", "loop", "function", "external", "sets"]' <<<"$output"
}

@test "the same models pass, node by node and whole, with another divisor" {
    hidden_divisions 6 2
    run -0 --separate-stderr rankle triage branch loop function external sets --target onnxruntime@1.24.2 --out out --json
    holds 'length == 6 and all(.message | test("nor does the whole model"))' <<<"$output"
}

# scan ATTRIBUTES: a Scan whose body divides by zero
scan() {
    model scan.onnx "$(initializer a 6) $(declared output y int64 1) $(node Scan a y "
        attribute { name: 'num_scan_inputs' type: INT i: 1 } $1
        $(subgraph body "$(declared input v int64) $(node Sub 'v v' zero) $(node Div 'v zero' q) $(declared output q int64)")")"
}

@test "a fault in a Scan is a finding of its node" {
    scan ''
    run -1 rankle triage scan.onnx --target onnxruntime@1.24.2 --out out
    holds '.op == "onnx::Div" and .reproduced' out/findings/*/finding.json
}

@test "a fault in a subgraph that is not taken apart is a finding of the whole model, which stands alone" {
    scan "attribute { name: 'scan_input_directions' type: INTS ints: 1 }"
    run -1 rankle triage scan.onnx --target onnxruntime@1.24.2 --out out
    holds '.op == "graph" and .kind == "crash" and .reproduced' out/findings/*/finding.json
    cmp scan.onnx out/findings/*/model.onnx
    rm scan.onnx
    run -1 rankle verify out --target onnxruntime@1.24.2
    run -1 rankle triage out --target onnxruntime@1.24.2 --out again
}

@test "the whole model's results are compared with its test data" {
    difference near -18.01
    difference far -18.03
    run -1 --separate-stderr rankle triage near far --target onnxruntime@1.24.2 --out out --json
    holds 'map(.status) == ["does-not-fail", "new"] and (.[1].message | test("is -18.0, but .* -18.03"))' <<<"$output"
    holds '.kind == "wrong-result" and .reproduced' out/findings/*/finding.json
}

@test "an opset that is too new, and a finding's own model, are not said to pass" {
    opset=99 two_nodes "$(node Abs y z)"
    run -2 rankle triage two.onnx --target onnxruntime@1.24.2 --out out
    [[ $output == *unsupported*'Opset 99'*'could not be run'*'Opset 99'* ]]
    mkdir m
    model m/model.onnx "$(declared input b int64 1) $(declared output y int64 1) $(node Div 'b b' y)"
    test_data m/test_data_set_0/input_0.pb b int64 0
    run -1 rankle triage m --target onnxruntime@1.24.2 --out out
    run -2 rankle triage out/findings/*/model.onnx --target onnxruntime@1.24.2 --out out
    [[ $output == *'give its folder or its case.json'* ]]
}

@test "a target's alias matches in a suppression, and an entry for another library does no harm" {
    model m.onnx "$(initializer b 0) $(declared output y int64 1) $(node Div 'b b' y)"
    printf '[a]\ntarget = ort\nsignature = *\n[b]\noperator = aten::bincount\nsignature = *\n' >known.ini
    run -0 rankle triage m.onnx --target onnxruntime@1.24.2 --out out --suppressions known.ini
    [[ $output == *suppressed* ]]
}
