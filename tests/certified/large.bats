#!/usr/bin/env bats
# The large cases of a campaign. Every fault here is injected.

bats_require_minimum_version 1.5.0
load ../holds

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# fuzz BUILD RUNS
fuzz() {
    "$RANKLE_BUILD/bin/rankle" fuzz reduce_sum --target "$RANKLE_BUILD/tests/numerical-$1.so" --oracles reference \
        --no-seeds --seed 1 --runs "$2" --stop-after 1 --out out
}

@test "a sum that drifts only over millions of elements is found, and stored as a fill" {
    run -1 fuzz injected 600000
    holds '.signature == "onnx::ReduceSum reference float value (large)" and .reproduced' out/findings/*/finding.json
    holds '.inputs[0] | has("fill") and (reduce .shape[] as $extent (1; . * $extent)) > 1000000' out/findings/*/case.json
    run -1 "$RANKLE_BUILD/bin/rankle" run out/findings/*/case.json --target "$RANKLE_BUILD/tests/numerical-injected.so"
    run -0 "$RANKLE_BUILD/bin/rankle" run out/findings/*/case.json --target "$RANKLE_BUILD/tests/numerical-clean.so"
}

@test "a large case that takes too long is no hang and no death, and teaches no condition" {
    run -0 fuzz slow 250000
    holds '[.. | objects | select(has("large") and has("deaths"))] | any(.large > 0) and all(.deaths + .skipped + .strays == 0)' out/stats.json
    [[ -z $(find out -path '*/conditions/*' -type f) ]]
}
