#!/usr/bin/env bats
# Cases of several nodes, and omitted outputs, on real libraries.
# shellcheck disable=SC2154 # findings.bash and `run` set the variables

load ../cli/findings

ORT=onnxruntime@1.24.2
EXAMPLE="$BATS_TEST_DIRNAME/../cli/transpose-gemm.json"
ROW='{"dtype": "float32", "shape": [4], "values": [1, -2, 3, -4]}'

@test "a graph gives the same result as one model and node by node" {
    jq '.nodes[0].attrs.perm = [1, 0]' "$EXAMPLE" >graph.json
    for target in "$ORT" onnxruntime@1.16.3 pytorch@system; do
        run -0 --separate-stderr rankle run graph.json --target "$target" --json
        holds '.outputs == [{"dtype": "float32", "shape": [2, 1], "values": [7, 10]}]' <<<"$output"
    done
}

@test "each domain has its own opset, and a tensor may be a result" {
    cat >graph.json <<EOF
{"opset": 17, "tensors": {"x": $ROW}, "results": ["y", "x"],
 "nodes": [{"op": "Relu", "inputs": ["x"], "outputs": ["r"]},
           {"op": "com.microsoft::Gelu", "inputs": ["r"], "outputs": ["y"]}]}
EOF
    run -0 --separate-stderr rankle run graph.json --target "$ORT" --json
    holds '(.outputs[0].values | map(. * 100 | round)) == [84, 0, 300, 0] and .outputs[1].values[1] == -2' <<<"$output"
}

@test "a node may take a list of tensors" {
    cat >graph.json <<EOF
{"tensors": {"x": $ROW},
 "nodes": [{"op": "aten::neg", "inputs": ["x"], "outputs": ["n"]},
           {"op": "aten::cat", "inputs": [["n", "x"]], "outputs": ["y"]}]}
EOF
    run -0 --separate-stderr rankle run graph.json --target pytorch@system --json
    holds '.outputs[0].values == [-1, 2, -3, 4, 1, -2, 3, -4]' <<<"$output"
}

@test "results that a translation lays out otherwise are not passed on" {
    cat >graph.json <<EOF
{"tensors": {"x": {"dtype": "float32", "shape": [1, 2, 2, 2], "values": [1, 2, 3, 4, 5, 6, 7, 8]}},
 "nodes": [{"op": "max_pool", "inputs": ["x"], "outputs": ["y"], "attrs": {"kernel_shape": [1, 1]}}]}
EOF
    run -2 rankle run graph.json --target tensorflow@2.19.1
    [[ $output == *'tf::MaxPool gives its results in another form'* ]]
}

@test "an omitted output keeps its place, in the reproducer too" {
    cat >case.json <<EOF
{"op": "onnx::Unique", "opset": 11, "inputs": [$ROW], "outputs": ["y", null, "inverse"]}
EOF
    run -0 --separate-stderr rankle run case.json --target "$ORT" --json
    holds '.outputs[1] == null and .outputs[2].values == [2, 1, 3, 0]' <<<"$output"
    jq '.expected = [null, null, {"dtype": "int64", "shape": [4], "values": [2, 1, 3, 7]}]' case.json >wrong.json
    run -1 rankle triage wrong.json --target "$ORT" --out out
    holds .reproduced out/findings/*/finding.json
    grep -q 'element 3 of output 1 is 0, expected 7' out/findings/*/log.txt
}

@test "Split crashes on an omitted output (onnxruntime#18601)" {
    cat >case.json <<EOF
{"op": "onnx::Split", "opset": 18, "inputs": [$ROW], "attrs": {"num_outputs": 2}, "outputs": ["y", null]}
EOF
    run -1 rankle triage case.json --target "$ORT" --out out
    holds '.kind == "crash" and .reproduced' out/findings/*/finding.json
    holds '.outputs | index(null)' out/findings/*/case.json
}

@test "a graph's reproducer holds all its nodes, whatever their names" {
    jq '.nodes[0].attrs.perm = [1, 0] | .expected = [{"dtype": "float32", "shape": [2, 1], "values": [7, 11]}]' \
        "$EXAMPLE" | sed 's/"\([xwt]\)"/"\1\\"); {{nodes}} é"/' >graph.json
    run -1 rankle triage graph.json --target "$ORT" --out out
    holds '.op == "graph" and .reproduced' out/findings/*/finding.json
    [ "$(grep -c make_node out/findings/*/repro.py)" = 2 ]
}

@test "a model that differs from its nodes is a finding: Gemm fused with a Transpose that moves nothing" {
    run -1 --separate-stderr rankle run "$EXAMPLE" --target "$ORT" --json
    holds '.outputs[0].values == [7, 10] and .expected[0].values == [5, 11]' <<<"$output"
    run -1 rankle triage "$EXAMPLE" --target "$ORT" --out out
    holds '.op == "graph" and .reproduced and .passes == ["GemmTransposeFusion"]' out/findings/*/finding.json
    holds '.explanation | test("Transpose.s perm is \\[0, 1\\]")' out/findings/*/finding.json
    run -1 rankle verify out --target "$ORT"
    run -0 rankle verify out --target kernels
    jq '.unoptimized = true' "$EXAMPLE" >plain.json
    run -0 --separate-stderr rankle run plain.json --target "$ORT" --json
    holds '.compared and .outputs[0].values == [5, 11]' <<<"$output"
}

@test "rounding that an optimiser moves is no finding, even across a step" {
    cat >graph.json <<EOF
{"opset": 17, "static_shapes": true,
 "tensors": {"x": {"dtype": "float32", "shape": [1, 1], "fill": 41}, "k": {"dtype": "float32", "shape": [], "fill": 41, "constant": true},
             "w": {"dtype": "float32", "shape": [1, 1], "fill": 1, "constant": true}},
 "nodes": [{"op": "Div", "inputs": ["x", "k"], "outputs": ["q"]}, {"op": "MatMul", "inputs": ["q", "w"], "outputs": ["m"]},
           {"op": "Cast", "inputs": ["m"], "outputs": ["y"], "attrs": {"to": "int64"}}]}
EOF
    rankle run graph.json --json | holds '.outputs[0].values == [1]'
    run -0 --separate-stderr rankle run graph.json --target "$ORT" --json
    holds '.outputs[0].values == [0]' <<<"$output"
}

@test "ONNX Runtime loads a converted model as it is" {
    jq '.nodes[0].attrs.perm = [1, 0] | .nodes[1].attrs.alpha = 2' "$EXAMPLE" >graph.json
    rankle convert graph.json graph.onnx
    run -0 rankle triage graph.onnx --target "$ORT" --out out
    [[ $output == *"nor does the whole model"* ]]
}
