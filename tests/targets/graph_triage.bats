#!/usr/bin/env bats
# From a failing graph or model to a finding, and the upgrade check, on the real ONNX Runtime. The fault is a public one.
# shellcheck disable=SC2154 # findings.bash and `run` set the variables

load ../cli/findings
load ../cli/models

ORT=onnxruntime@1.24.2
OLD=onnxruntime@1.16.3
BLAMED='.passes == ["GemmTransposeFusion"] and .reproduced'

# buried FILE ROWS COLUMNS: the two nodes that go wrong, among six that do not matter
buried() {
    model "$1" "$(tensor input x "$2" "$3") $(weight w "$3" 8) $(tensor output y "$2" 8) $(tensor output z "$2" "$3")
        $(node Neg x a) $(node Tanh a b) $(still_transpose b t) $(node Identity t i) $(node Gemm 'i w' g)
        $(node Sigmoid g s) $(node Add 's s' y) $(node Abs a z)"
}

@test "a model is cut down to the nodes that fail, and its reproducer shows the workaround" {
    buried m.onnx 6 6
    run -1 rankle triage m.onnx --target "$ORT" --out out
    [[ $output == *'To avoid it, turn off GemmTransposeFusion.'* ]]
    holds "$BLAMED"' and .signature == "wrong result in GemmTransposeFusion on Gemm, Transpose: value"
        and (.trigger | startswith("Transpose feeds Gemm")) and (.title | test("when Transpose.s perm is \\[0, 1\\]$"))' out/findings/*/finding.json
    holds '(.nodes | map(.op)) == ["onnx::Transpose", "onnx::Gemm"] and all(.tensors[].shape[]; . <= 2)' out/findings/*/case.json
    [[ $(cat out/findings/*/log.txt) == *unoptimised:*'the workaround holds'*optimised:*'wrong result'* ]]
    run -1 rankle triage "$BATS_TEST_DIRNAME/../cli/transpose-gemm.json" --target "$ORT" --out out
    [[ $output == *': known '* ]]

    # Another build has the stored findings replayed, and this one has neither gone nor come back.
    sed -i 's/"checked_build": ".*"/"checked_build": "0"/' out/findings/*/finding.json
    run -1 rankle triage m.onnx --target "$ORT" --out out
    holds '.state == "open" and .reopened == 0 and .count == 3' out/findings/*/finding.json
}

@test "a graph is not called valid if a switch is neither 0 nor 1" {
    for saturate in 1 2; do
        jq -n --argjson saturate "$saturate" '{opset: 21, tensors: {x: {dtype: "float32", shape: [1], fill: 1}},
            nodes: [{op: "onnx::Neg", inputs: ["x"], outputs: ["n"]},
                    {op: "onnx::Cast", inputs: ["n"], outputs: ["y"], attrs: {to: 17, $saturate}}],
            results: ["y"], expected: [{dtype: "float32", shape: [1], fill: 9}]}' >cast.json
        run -1 rankle triage cast.json --target "$ORT" --oracles expected --out "$saturate"
    done
    holds '.input == "valid"' 1/findings/*/finding.json
    holds '.input == null' 2/findings/*/finding.json
}

@test "a graph's title names what its pass overlooks, and not what its pattern asks for" {
    cat >graph.json <<'EOF'
{"opset": 13,
 "tensors": {"x": {"dtype": "float64", "shape": [2], "values": [-1, 3]},
             "low": {"dtype": "float64", "shape": [], "values": [0.5], "constant": true}},
 "nodes": [{"op": "onnx::Relu", "inputs": ["x"], "outputs": ["r"]},
           {"op": "onnx::Clip", "inputs": ["r", "low"], "outputs": ["y"]}]}
EOF
    run -1 rankle triage graph.json --target "$ORT" --out out
    holds '(.title | test("under FuseReluClip when Relu.s X is float64[^;]*$") and (contains("initializer") | not))
        and (.explanation | test("Clip.s min is an initializer"))' out/findings/*/finding.json
    holds '.tensors.low | .constant and (.fill // .values[0]) == 0.5' out/findings/*/case.json
}

@test "a model that works only unoptimised is a refusal" {
    buried m.onnx 3 5
    run -1 rankle triage m.onnx --target "$ORT" --out out
    holds "$BLAMED"' and .kind == "refusal"' out/findings/*/finding.json
    run -1 rankle verify out --target "$ORT"
}

@test "a release whose C API turns no pass off has it named through Python" {
    buried m.onnx 6 6
    run -1 rankle triage m.onnx --target "$OLD" --out out
    holds "$BLAMED" out/findings/*/finding.json
}

@test "the optimiser's fault is found in a function and in a branch" {
    local ends nodes
    ends="$(tensor input x 4 4) $(weight w 4 4) $(tensor output y 4 4)"
    nodes="$(still_transpose x t) $(node Gemm 't w' g)"
    model function.onnx "$ends $(node F 'x w' y "domain: 'local'")" "opset_import { domain: 'local' version: 1 }
        functions { name: 'F' domain: 'local' input: ['x', 'w'] output: 'g' opset_import { version: 14 } $nodes }"
    model branch.onnx "$ends $(declared input c bool) $(node If c y "$(subgraph then_branch "$nodes $(tensor output g 4 4)")
        $(subgraph else_branch "$(node Neg x e) $(tensor output e 4 4)")")"
    run -1 --separate-stderr rankle triage function.onnx branch.onnx --target "$ORT" --out out --json
    holds 'map(.status) == ["new", "known"]' <<<"$output"
    holds "$BLAMED" out/findings/*/finding.json
}

@test "a large model is loaded from its own files, and only from its own folder" {
    mkdir m
    model m/model.onnx "$(tensor input x N 1024) $(weight w 1024 1100) $(tensor output y N 1100) $(node MatMul 'x w' p) $(node Relu p y)"
    mv w.bin m
    run -0 rankle triage m --target "$ORT" --out out
    [[ $output == *'nor does the whole model'*'for N=3'* ]]
    mv m/w.bin .
    ln -s ../w.bin m/w.bin
    run -2 rankle triage m/model.onnx --target "$ORT" --out out
    [[ $output == *'the whole model could not be run: a tensor'*w.bin* ]]
}

@test "a Case cannot have the library read a file" {
    model m.onnx "$(weight w 1 2) $(tensor output y 1 2) $(node Neg w y)"
    od -An -v -tu1 m.onnx | jq -s '{nodes: [{op: "model", inputs: [], outputs: ["y"],
        attrs: {bytes: {dtype: "uint8", shape: [length], values: .}}}], tensors: {}}' >case.json
    run -2 rankle run case.json --target "$ORT"
    [[ $output == *'may have no external data'* ]]
}

@test "open dimensions get sizes that the model takes" {
    model m.onnx "$(tensor input x N 1 H W) $(tensor output y N 1 P Q) $(node Relu x r)
        $(node AveragePool r p "attribute { name: 'kernel_shape' type: INTS ints: [8, 8] }") $(node ReduceMax p y)"
    run -0 rankle triage m.onnx --target "$ORT" --out out
    [[ $output == *'3 of 3 nodes'*'H='* ]]
}

@test "an upgrade that changes nothing says so, and a release agrees with itself" {
    model m.onnx "$(tensor input x N 32) $(weight w 32 16) $(tensor output y N 16) $(node MatMul 'x w' p) $(node Softmax p y)"
    run -0 rankle fuzz m.onnx --target "$OLD" --against "$ORT" --runs 6 --seed 1 --out out
    [[ $output == *'6 runs in '*' sizes; 2 of 2 nodes covered.'*"From $OLD to $ORT: no difference"* ]]
    run -0 --separate-stderr rankle fuzz m.onnx --target "$ORT" --against "$ORT" --runs 3 --seed 1 --out out --json
    holds '.models[0].upgrade | .verdict == "same" and .rounding == 0' <<<"$output"
}

@test "a node that only the later release runs is fixed" {
    opset=20 model m.onnx "$(tensor input x 4) $(tensor output y 4) $(node Gelu x y)"
    run -0 --separate-stderr rankle fuzz m.onnx --target "$ORT" --against "$OLD" --runs 2 --seed 1 --out out --json
    holds '.models[0].upgrade | .verdict == "fixed" and (.differences[0].place | contains("onnx::Gelu"))' <<<"$output"
}

@test "a model that no release runs gives status 2 and the reason" {
    model m.onnx "$(tensor input x 4) $(tensor output y 4) $(node Add 'x absent' y)"
    run -2 rankle fuzz m.onnx --target "$ORT" --against "$OLD" --runs 2 --out out
    [[ $output == *'the model could not be run: '*absent* ]]
}

@test "drawn inputs keep to what the model can take: token IDs, and sizes that are sums" {
    local ids='input { name: "ids" type { tensor_type { elem_type: 7 shape { dim { dim_param: "N" } dim { dim_param: "S" } } } } }'
    model m.onnx "$ids $(tensor input past N P 4) $(tensor input bias N 'P + S' 4) $(tensor output y N T 4) $(weight w 50 4)
        $(node Gather 'w ids' e) $(node Concat 'past e' c "attribute { name: 'axis' type: INT i: 1 }") $(node Add 'c bias' y)"
    run -0 --separate-stderr rankle fuzz m.onnx --target "$ORT" --against "$ORT" --runs 16 --seed 1 --out out --json
    holds '.models[0] | .runs == 16 and .refused == 0 and .sizes > 8' <<<"$output"
}
