#!/usr/bin/env bats
# Cases of several nodes, in each command.
# shellcheck disable=SC2154 # findings.bash and `run` set the variables

load findings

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
