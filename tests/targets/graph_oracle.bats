#!/usr/bin/env bats
# A model against its nodes, on ONNX Runtime.
# shellcheck disable=SC2154 # findings.bash and `run` set the variables

load ../cli/findings

ORT=onnxruntime@1.24.2
EXAMPLE="$BATS_TEST_DIRNAME/../cli/transpose-gemm.json"

# after NODE...: the example, whose Gemm is fused wrongly, with more nodes behind its result y.
after() {
    jq --argjson more "[$(IFS=,; echo "$*")]" '.nodes += $more | del(.results) |
        .tensors.scale = {"dtype": "float32", "shape": [], "fill": 0.125, "constant": true}' "$EXAMPLE" >graph.json
}

@test "a difference shows through operators that have no description, and through quantisation" {
    after '{"op": "Sinh", "inputs": ["y"], "outputs": ["z"]}'
    run -1 --separate-stderr rankle run graph.json --target "$ORT" --json
    holds '.signature == "graph(Transpose,Gemm,Sinh) reference float value"' <<<"$output"
    after '{"op": "onnx::QuantizeLinear", "inputs": ["y", "scale"], "outputs": ["q"]}' \
        '{"op": "onnx::DequantizeLinear", "inputs": ["q", "scale"], "outputs": ["z"]}'
    run -1 --separate-stderr rankle run graph.json --target "$ORT" --json
    holds '.outputs[0].values == [7, 10] and .expected[0].values == [5, 11]' <<<"$output"
}

@test "a result that depends on a random node is not compared, and the others are" {
    after '{"op": "Neg", "inputs": ["y"], "outputs": ["n"]}' '{"op": "RandomUniformLike", "inputs": ["n"], "outputs": ["r"]}' \
        '{"op": "Add", "inputs": ["n", "r"], "outputs": ["z"]}'
    run -0 --separate-stderr rankle run graph.json --target "$ORT" --json
    holds '.compared | not' <<<"$output"
    jq '.results = ["z", "n"]' graph.json >both.json
    run -1 rankle run both.json --target "$ORT"
    [[ $output == *"of output 1 is -7.0"* ]]
}

@test "with the pass turned off, the model agrees with its nodes" {
    jq '.disabled_passes = "GemmTransposeFusion"' "$EXAMPLE" >graph.json
    run -0 --separate-stderr rankle run graph.json --target "$ORT" --json
    holds '.compared and .outputs[0].values == [5, 11]' <<<"$output"
    run -2 rankle run graph.json --target onnxruntime@1.16.3
    [[ $output == *"cannot turn passes off"* ]]
}

@test "a graph that is refused only when optimised is a refusal" {
    jq '.static_shapes = true | .tensors.x = {"dtype": "float32", "shape": [3, 2], "fill": 1}' "$EXAMPLE" >graph.json
    run -1 --separate-stderr rankle run graph.json --target "$ORT" --json
    holds '.kind == "refusal" and (.signature | startswith("graph(Transpose,Gemm) refusal"))' <<<"$output"
    jq '.tensors.x.shape = [3, 3]' graph.json >invalid.json
    run --separate-stderr rankle run invalid.json --target "$ORT" --json
    holds '.status == "rejected"' <<<"$output"
}

constant() { echo "{\"dtype\": \"$1\", \"shape\": [$2], \"values\": [$3], \"constant\": true}"; }

# differs_rightly: graph.json gives another result optimised than unoptimised, and that is no finding.
differs_rightly() {
    rankle run graph.json --target "$ORT" --json >optimised.out
    jq '.unoptimized = true' graph.json >plain.json
    rankle run plain.json --target "$ORT" --json >plain.out
    [ "$(jq -c .outputs optimised.out)" != "$(jq -c .outputs plain.out)" ]
}

@test "an element beside a pole keeps no digit, however great the result's other elements are" {
    cat >graph.json <<'EOF'
{"opset": 22,
 "tensors": {"x": {"dtype": "float16", "shape": [1, 1, 2], "values": [14.9, -19.95]},
             "w": {"dtype": "float16", "shape": [1, 1, 1], "fill": -26.6}, "b": {"dtype": "float16", "shape": [1], "fill": 1.934}},
 "nodes": [{"op": "onnx::Conv", "inputs": ["x", "w"], "outputs": ["c"]}, {"op": "onnx::Add", "inputs": ["c", "b"], "outputs": ["a"]},
           {"op": "onnx::Tan", "inputs": ["a"], "outputs": ["y"]}]}
EOF
    run -0 --separate-stderr rankle run graph.json --target "$ORT" --json
    holds '.outputs[0].values[0] > 100' <<<"$output"
}

@test "weights that the optimiser quantises by design are no finding, even behind a node that it removes" {
    cat >graph.json <<EOF
{"opset": 21, "static_shapes": true,
 "tensors": {"x": {"dtype": "uint8", "shape": [1, 2], "values": [220, 220]}, "w": $(constant float32 "1, 2" "100, 0.3"),
             "zero": $(constant float32 "" 0), "v": $(constant float32 1 -22000), "one": $(constant float32 "" 1)},
 "nodes": [{"op": "onnx::DequantizeLinear", "inputs": ["x", "one"], "outputs": ["d"]},
           {"op": "Add", "inputs": ["d", "zero"], "outputs": ["a"]},
           {"op": "Gemm", "inputs": ["a", "w", "v"], "outputs": ["g"], "attrs": {"transB": 1}},
           {"op": "onnx::QuantizeLinear", "inputs": ["g", "one"], "outputs": ["y"]}]}
EOF
    differs_rightly
}

@test "half precision that is kept in float32 between nodes is no finding, even beside a pole" {
    cat >graph.json <<EOF
{"opset": 17, "tensors": {"x": {"dtype": "float16", "shape": [1], "values": [1.5703125]}, "k": $(constant float16 1 0.00048)},
 "nodes": [{"op": "Add", "inputs": ["x", "k"], "outputs": ["s"]}, {"op": "Tan", "inputs": ["s"], "outputs": ["y"]}]}
EOF
    run -0 --separate-stderr rankle run graph.json --target "$ORT" --json
    holds '.outputs[0].values[0] > 10000' <<<"$output"
}

@test "a graph with a flag that is neither 0 nor 1 is invalid, so its refusal is no finding" {
    cat >graph.json <<EOF
{"opset": 20, "static_shapes": true, "tensors": {"x": {"dtype": "float32", "shape": [1, 2], "fill": 1}},
 "nodes": [{"op": "Transpose", "inputs": ["x"], "outputs": ["t"], "attrs": {"perm": [1, 0]}},
           {"op": "ReduceSumSquare", "inputs": ["t"], "outputs": ["y"], "attrs": {"keepdims": 2}}]}
EOF
    run --separate-stderr rankle run graph.json --target "$ORT" --json
    holds '.status == "rejected"' <<<"$output"
    jq '.unoptimized = true' graph.json >plain.json
    run -0 rankle run plain.json --target "$ORT"
}

@test "a node that an older opset forbids too is no finding" {
    jq '.opset = 10 | .nodes[1].inputs += ["b"] | .tensors.b = {"dtype": "float32", "shape": [1], "fill": 0}' "$EXAMPLE" >graph.json
    run -1 rankle run graph.json --target "$ORT"
    jq '.tensors += {"s": {"dtype": "float32", "shape": [2], "fill": 1}, "v": {"dtype": "float32", "shape": [1, 2], "fill": 1}} |
        .nodes += [{"op": "onnx::QuantizeLinear", "inputs": ["v", "s"], "outputs": ["q"]}] | .results += ["q"]' graph.json >invalid.json
    run -0 --separate-stderr rankle run invalid.json --target "$ORT" --json
    holds '.compared | not' <<<"$output"
}
