#!/usr/bin/env bats
# `rankle fuzz --graphs` on ONNX Runtime.
# shellcheck disable=SC2154 # findings.bash and `run` set the variables

load ../cli/findings

ORT=onnxruntime@1.24.2

@test "patterns make their passes fire, and grown graphs are valid" {
    "$RANKLE_BUILD/tests/test_grown_graphs" "$ORT"
}

@test "graphs around Gemm find the fusion of a Transpose that moves nothing, and name the rule" {
    run -1 --separate-stderr rankle fuzz --graphs Gemm --target "$ORT" --runs 400 --seed 1 --out out --json
    holds 'any(.findings[]; .passes == ["GemmTransposeFusion"] and .reproduced)' <<<"$output"
    holds '.accepted >= 0.9 * .cases and (.passes_fired | index("GemmActivationFusion"))' <<<"$output"
    graphs=(out/corpus/*/*/*.pb)
    for graph in "${graphs[@]:0:5}"; do
        rankle convert "$graph" "${graph##*/}.json"
        holds 'any(.nodes[]; .op == "onnx::Gemm")' "${graph##*/}.json"
    done
}

@test "graphs grow under AFL++ too" {
    run --separate-stderr rankle fuzz --graphs Softsign --engine afl --oracles none --target "$ORT" --runs 100 --seed 1 --out out --json
    holds '.accepted >= 90 and .blocks > 0 and (.passes_fired | length) > 0' <<<"$output"
}

@test "what --graphs cannot do gives status 2" {
    run -2 rankle fuzz --graphs --out out
    [[ $output == *"needs a target that runs models"* ]]
    run -2 rankle fuzz --graphs --target "$ORT" --against onnxruntime@1.16.3 --out out
    [[ $output == *"takes no --against"* ]]
    run -2 rankle fuzz --graphs --target "$ORT" --oracles poison --out out
    [[ $output == *"no graph would be judged"* ]]
    run -2 rankle fuzz --graphs SequenceEmpty --target "$ORT" --runs 20 --out out
    [[ $output == *"accepted none"* ]]
}

@test "a campaign with no operator named has graphs, unless it is of the described operators" {
    run --separate-stderr rankle fuzz --target "$ORT" --shard 1/1000 --runs 20 --seed 1 --oracles none --out all
    holds '.operators.graph.accepted > 0 and (.operators | length) == 2' all/stats.json
    run --separate-stderr rankle fuzz --described --target "$ORT" --shard 1/1000 --runs 20 --seed 1 --oracles none --out described
    holds '.operators | keys == ["abs"]' described/stats.json
}
