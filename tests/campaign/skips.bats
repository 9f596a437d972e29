#!/usr/bin/env bats
# A condition that is too wide does not hide another fault. Every fault is injected.

load campaign
load toy

# inherit SIGNATURE CONDITION: as if an earlier run on this build had learned it.
inherit() {
    mkdir -p out/conditions/toy
    jq --arg signature "$1" --arg condition "$2" '{version: 1, conditions: [{$signature, $condition, build}]}' \
        out/findings/*/finding.json >out/conditions/toy/relu.json
}

@test "a condition that was learned from slow cases does not cover a crash" {
    toy 'if (count == 1) abort(); if (count == 6) y[count] = 0;'
    relu_case 1 >one.json
    run -1 rankle triage one.json --target ./toy.so --out out
    inherit nuisance 'count(0) >= 2'
    run -1 fuzz_toy relu --runs 1000 --oracles none --fail-on new
    holds -s 'map(.kind) | sort == ["abort", "out-of-bounds"]' out/findings/*/finding.json
}

@test "a condition is tried on a fresh case before it is trusted" {
    toy 'if (count == 1000) abort();'
    relu_case 1000 >long.json
    run -1 rankle triage long.json --target ./toy.so --out out
    toy 'if (count == 1000) abort(); if (count > 1 && count < 100) y[count] = 0;'
    inherit "$(jq -r .signature out/findings/*/finding.json)" 'count(0) >= 2'
    run -1 fuzz_toy relu --runs 1000 --oracles none --fail-on new
    holds -s 'map(.kind) | sort == ["abort", "out-of-bounds"]' out/findings/*/finding.json
}
