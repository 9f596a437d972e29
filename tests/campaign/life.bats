#!/usr/bin/env bats
# A finding is open, then fixed, then open again. Every fault is injected.

load campaign
load toy

@test "found, fixed, returned, and a new bug behind an old skip" {
    toy 'if (count >= 3) y[count] = 0;'
    run -1 fuzz_toy relu --runs 2000 --oracles none
    local folder
    folder=$(echo out/findings/*)
    holds '.state == "open" and .build == .checked_build and (.build | length) == 16' "$folder/finding.json"
    holds --arg build "$(jq -r .build "$folder/finding.json")" '.conditions | length > 0 and all(.build == $build)' out/conditions/toy/*
    run -0 fuzz_toy relu --runs 2000 --fail-on new --json
    holds '.skipped > 100' <<<"${lines[-1]}"

    toy
    run -0 fuzz_toy relu --runs 2000 --json
    holds '.findings == [] and .fixed_findings == 1 and .skipped == 0' <<<"${lines[-1]}"
    holds '.state == "fixed" and .build != .checked_build' "$folder/finding.json"
    grep -q 'It is fixed' "$folder/issue.md"

    toy 'if (count >= 3) y[count] = 0;'
    run -1 fuzz_toy relu --runs 1 --oracles none --fail-on new
    [[ $output == *"1 finding, 1 new"*"back after a fix"* ]]
    holds '.state == "open" and .reopened == 1' "$folder/finding.json"
    run ! grep -q 'It is fixed' "$folder/issue.md"

    toy 'if (count == 6) abort();'
    run -1 fuzz_toy relu --runs 2000 --fail-on new
    holds -s 'map([.kind, .state]) | sort == [["abort", "open"], ["out-of-bounds", "fixed"]]' out/findings/*/finding.json
}

@test "another crash in the same function reopens the finding with its own case" {
    toy 'if (count == 3) y[count] = 0;'
    run -1 fuzz_toy relu --runs 2000 --oracles none
    toy 'if (count == 8) y[count] = 0;'
    run -1 fuzz_toy relu --runs 2000 --oracles none --fail-on new
    holds -s 'map(.inputs[0].shape | reduce .[] as $size (1; . * $size)) == [8]' out/findings/*/case.json
    run -1 rankle verify out --target ./toy.so
    [[ $output == *fails* && ! -e $(echo out/findings/*)/kept ]]
}

@test "a fix that covers the minimal case alone leaves the finding open, as new" {
    relu_case 7 >seven.json
    toy "$OVERRUN"
    run -1 rankle triage seven.json --target ./toy.so --out out
    holds '.inputs[0].shape == [3]' out/findings/*/case.json
    toy 'if (count == 7) y[count] = 0;'
    run -1 fuzz_toy matmul --runs 500 --fail-on new
    holds '.inputs[0].shape == [7]' out/findings/*/case.json
}

@test "a wrong result is fixed only once its oracle has judged it again" {
    toy 'if (count) { for (size_t i = 0; i < count; i++) y[i] = 7; return; }'
    run -1 fuzz_toy relu --runs 500
    toy 'if (count) { for (size_t i = 0; i < count; i++) y[i] = 8; return; }'
    run -1 fuzz_toy relu --runs 100 --oracles none
    toy
    run -0 fuzz_toy relu --runs 100 --oracles none
    holds '.state == "fixed"' out/findings/*/finding.json
}

@test "merging carries a fix and a return, in any order" {
    toy "$OVERRUN"
    run -1 fuzz_toy relu --runs 500 --oracles none
    cp -r out found
    toy
    run -0 fuzz_toy relu --runs 100
    cp -r out fixed
    toy 'if (count == 8) y[count] = 0;'
    run -1 fuzz_toy relu --runs 2000 --oracles none
    rankle merge found fixed --out a
    rankle merge fixed found --out b
    holds '.state == "fixed"' {a,b}/findings/*/finding.json
    rankle merge out --out a
    rankle merge out fixed found --out c
    diff -r a/findings c/findings
    holds '.state == "open"' a/findings/*/finding.json
    cmp {a,out}/findings/*/case.json
}
