#!/usr/bin/env bats
# Cases of several nodes, in each command.
# shellcheck disable=SC2154 # findings.bash and `run` set the variables

load findings
load models

EXAMPLE="$BATS_TEST_DIRNAME/transpose-gemm.json"

# chain OP DTYPE A B: the operator, on A + B and on B.
chain() {
    cat >graph.json <<EOF
{"tensors": {"a": {"dtype": "$2", "shape": [2], "values": [$3]}, "b": {"dtype": "$2", "shape": [2], "values": [$4]}},
 "nodes": [{"op": "add", "inputs": ["a", "b"], "outputs": ["sum"]},
           {"op": "$1", "inputs": ["sum", "b"], "outputs": ["middle"]},
           {"op": "ONNX::abs", "inputs": ["middle"], "outputs": ["y"]}]}
EOF
}

# Only Div's real first input, the least int64, meets the injected fault.
crashing_chain() {
    chain div int64 '-9223372036854775807, 4' '-1, 2'
}

@test "run gives a graph's results" {
    run -0 rankle run "$EXAMPLE" --json
    holds '.status == "ok" and .compared and .outputs == [{"dtype": "float32", "shape": [2, 1], "values": [5, 11]}]' <<<"$output"
}

@test "a bad graph gives status 2 and the node" {
    jq '.nodes[0].inputs = ["y"]' "$EXAMPLE" >cycle.json
    jq '.nodes[1].op = "Gemn"' "$EXAMPLE" >typo.json
    for command in run triage; do
        run -2 rankle "$command" cycle.json
        [[ $output == *'node "t" (onnx::Transpose) is part of a cycle'* ]]
        run -2 rankle "$command" typo.json
        [[ $output == *'node "y" (Gemn)'*'did you mean'* ]]
    done
}

@test "a node that crashes becomes a finding of its own" {
    crashing_chain
    run -0 rankle run graph.json
    run -1 rankle run graph.json --target "$(plugin div-unchecked-overflow)"
    run -1 rankle triage graph.json --target "$(plugin div-unchecked-overflow)" --out out
    [ "$(find out/findings -name finding.json | wc -l)" = 1 ]
    holds '.op == "onnx::Div" and .reproduced' out/findings/*/finding.json
}

@test "each node gets the oracles" {
    chain max float32 '"nan", 1' '2, 2'
    sed -i 's/"sum", "b"/"b", "sum"/' graph.json
    run -1 rankle run graph.json --target "$(plugin max-lost-nan)" --json
    holds '.oracle == "reference" and (.summary | contains("node \"middle\" (onnx::Max)"))' <<<"$output"
    run -1 rankle triage graph.json --target "$(plugin max-lost-nan)" --out out
    [ "$(find out/findings -name finding.json | wc -l)" = 1 ]
    holds '.op == "onnx::Max" and .reproduced' out/findings/*/finding.json
}

@test "a graph that misses what it expects is a finding, which verify replays" {
    jq '.expected = [{"dtype": "float32", "shape": [2, 1], "values": [5, 12]}]' "$EXAMPLE" >graph.json
    run -1 rankle triage graph.json --out out
    holds '.op == "graph" and .oracle == "expected" and .reproduced' out/findings/*/finding.json
    holds '.nodes | length == 2' out/findings/*/case.json
    run -1 rankle verify out --target kernels
    sed -i 's/12\.0/11.0/' out/findings/*/case.json
    run -0 rankle verify out --target kernels
}

@test "run is no all-clear for a Case that was not tested" {
    jq '.nodes[1].opset = 1' "$EXAMPLE" >old.json
    run -2 --separate-stderr rankle run old.json --json
    holds '.status == "unsupported"' <<<"$output"
    [[ $stderr == *'could not be tested: node "y" (onnx::Gemm)'* ]]
    jq '.nodes[0].attrs.perm = [0, 0]' "$EXAMPLE" >rejected.json
    run -0 rankle run rejected.json
    [[ $output == 'rejected: node "t"'* ]]
    jq '.expected = [{"dtype": "float32", "shape": [2, 1], "fill": 0}]' rejected.json >expects.json
    run -2 rankle run expects.json
    [[ $output == *'nothing was compared'* ]]
}

@test "a graph in a corpus is replayed" {
    crashing_chain
    mkdir -p out/corpus/imported/onnx::Abs clean/corpus/kernels/abs
    cp graph.json out/corpus/imported/onnx::Abs
    run -1 rankle fuzz abs --target "$(plugin div-unchecked-overflow)" --runs 20 --seed 1 --out out
    holds '.op == "onnx::Div"' out/findings/*/finding.json
    rankle convert graph.json clean/corpus/kernels/abs/mine.pb
    run -0 rankle fuzz abs --runs 20 --seed 1 --out clean
    jq '.nodes[1].opset = 1' "$EXAMPLE" >clean/corpus/kernels/abs/old.json
    run -2 rankle fuzz abs --runs 20 --seed 1 --out clean
    [[ $output == *'not tested: '*old.json*'node "y"'* ]]
}

@test "convert goes from JSON to protobuf to ONNX and back" {
    rankle convert "$EXAMPLE" first.json
    rankle convert first.json graph.pb
    rankle convert graph.pb graph.ONNX
    rankle convert graph.ONNX last.json
    cmp first.json last.json
    run -0 rankle run graph.ONNX --json
    holds '.outputs[0].values == [5, 11]' <<<"$output"
}

@test "convert overwrites nothing, and says what a model leaves out" {
    echo mine >notes.json
    ln -s absent link.pb
    for name in notes.json link.pb graph.txt; do
        run -2 rankle convert "$EXAMPLE" "$name"
    done
    [ "$(cat notes.json)" = mine ]
    [ "$(echo *)" = "link.pb notes.json" ]
    crashing_chain
    run -2 rankle convert graph.json graph.onnx
    [[ $output == *'onnx::Add needs an "opset"'* && ! -e graph.onnx ]]
    jq '.threads = 2 | .expected = [null]' "$EXAMPLE" >more.json
    run -0 rankle convert more.json more.onnx
    [[ $output == *'no place for "threads", "expected"' ]]
}

# tensor FILE INT64
tensor() {
    mkdir -p "${1%/*}"
    protoc-c -I/usr/include --encode=onnx.TensorProto onnx/onnx.proto >"$1" <<<"data_type: 7 dims: 1 int64_data: $2"
}

@test "run takes a model of several nodes, with each set of its test data" {
    model model.onnx "input { name: 'x' } output { name: 'z' } $(initializer k 2) $(node Neg y z) $(node Add 'x k' y)"
    tensor test_data_set_0/input_0.pb 1
    tensor test_data_set_0/output_0.pb -3
    run -0 rankle run model.onnx
    tensor test_data_set_1/input_0.pb 5
    tensor test_data_set_1/output_0.pb -8
    run -1 rankle run model.onnx --json
    holds '.oracle == "expected" and .outputs[0].values == [-7]' <<<"$output"
}

@test "a bad model gives status 2 and the node" {
    model cycle.onnx "$(node Neg b a) $(node Abs a b) output { name: 'b' }"
    run -2 rankle run cycle.onnx
    [[ $output == *'node "a" (onnx::Neg) is part of a cycle'* ]]
    model twice.onnx "$(initializer k 2) $(node Neg k a) $(node Abs k a)"
    run -2 rankle convert twice.onnx twice.json
    [[ $output == *'node "a" (onnx::Abs): "a" is defined twice'* ]]
    model unknown.onnx "$(initializer k 2) $(node Neg k a) $(node Abs q b)"
    run -2 rankle run unknown.onnx
    [[ $output == *'node "b" (onnx::Abs): "q" is unknown'* ]]
}

@test "a plug-in of ABI 1 is refused, and its source, rebuilt, runs a graph node by node" {
    local compile=(cc -shared -fPIC -Wall -Wextra -Werror "-I$RANKLE_BUILD/include" "$BATS_TEST_DIRNAME/own_run.c"
        "-L$RANKLE_BUILD/lib" -lrankle-plugin -lrankle-kernels -lm)
    "${compile[@]}" -o new.so
    "${compile[@]}" -DABI=1 -o old.so
    cat >graph.json <<EOF
{"tensors": {"x": {"dtype": "int64", "shape": [], "fill": 10}}, "threads": 3,
 "nodes": [{"op": "own::Count", "inputs": ["x"], "outputs": ["y"]}, {"op": "own::Count", "inputs": ["y"], "outputs": ["z"]}]}
EOF
    run -0 rankle run graph.json --target ./new.so --json
    holds '.outputs[0].values == [16]' <<<"$output"
    run -2 rankle run graph.json --target ./old.so
    [[ $output == *'ABI 1'*'rebuild it'* ]]
}
