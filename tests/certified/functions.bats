#!/usr/bin/env bats
# Certified values in a campaign. The fault is injected.

bats_require_minimum_version 1.5.0
load ../holds

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    PATH=$RANKLE_BUILD/bin:$PATH
}

# fuzz BUILD
fuzz() {
    rankle fuzz own::Cosh --target "$RANKLE_BUILD/tests/numerical-$1.so" --oracles reference --no-seeds --seed 1 --runs 5000 --out "$1"
}

@test "a function that overflows too soon is found, and the finding expects the certified value" {
    run -1 fuzz injected
    holds '.signature == "own::Cosh reference float non-finite (infinity)" and .reproduced' injected/findings/*/finding.json
    holds '.summary | test("is inf, but the certified value is [0-9.]+e\\+38")' injected/findings/*/finding.json
    run -0 rankle run injected/findings/*/case.json --target "$RANKLE_BUILD/tests/numerical-clean.so"
}

@test "an honest function is compared, and passes" {
    run -0 fuzz clean
    holds 'any(.. | objects; .certified > 100)' clean/stats.json
}

@test "a worker does not load Arb, or its C++ runtime, before the library under test" {
    run -0 ldd "$RANKLE_BUILD/lib/rankle/rankle-worker"
    [[ $output == *libc.so* && ! $output =~ flint|libstdc\+\+|libgomp ]]
}
