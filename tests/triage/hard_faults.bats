#!/usr/bin/env bats
# Triage and skipping, on the faults that injected.c injects.

load ../cli/findings
load injected

@test "a fault behind another is found in the same run, and a resumed run skips both" {
    run -1 fuzz --runs 4000
    holds --slurp 'length == 2 and any(.signature | test("rank == 3")) and any(.signature | test("!= 5"))' out/findings/*/finding.json
    holds '.operators.relu | .deaths > 0 and .deaths < 25 and .skipped > 10 * .deaths and .accepted > 500' out/stats.json
    before=$(jq .operators.relu.deaths out/stats.json)
    run -1 fuzz --runs 500
    holds ".operators.relu | .cases + .skipped == 4500 and .deaths <= $before + 2" out/stats.json
}

@test "minimising does not slide to another fault, and keeps it as a finding of its own" {
    write_case Exp '9, 7'
    run -1 triage
    holds --slurp 'length == 2' out/findings/*/finding.json
    first=$(dirname "$(grep -l '"signature".*< 3' out/findings/*/finding.json)")
    holds '.inputs[0].shape | reduce .[] as $size (1; . * $size) | . == 3 or . == 4' "$first/case.json"
}

@test "a flaky failure gets a rate and no explanation" {
    write_case Neg 4
    # A round misses the failure, or takes it for certain, one time in four.
    for _ in {1..20}; do
        rm -rf out
        triage || true
        if holds '.rate' out/findings/*/finding.json; then break; fi
    done
    holds '.rate > 0 and .rate < 1 and .explanation == null' out/findings/*/finding.json
}

@test "a crash after a refused allocation says so, and keeps its size" {
    write_case Abs 40
    run -1 triage
    holds '.after_refusal' out/findings/*/finding.json
    holds '.inputs[0].shape == [40]' out/findings/*/case.json
}

@test "dying for want of memory is no finding where much is asked, or where the library gives up on purpose" {
    for call in 'Abs 1000,1000' 'Sqrt 40'; do
        write_case "${call% *}" "${call#* }"
        run -2 triage
        [[ $output == *'over-budget: it died for want of memory'* ]]
    done
}

@test "an abort over a negative size is a finding" {
    write_case Sqrt 1
    run -1 triage
    holds '.kind == "abort" and .after_refusal' out/findings/*/finding.json
}

@test "running out of time is a hang only where little is asked" {
    write_case Log '1000, 1000'
    run -2 triage --timeout 0.1
    [[ $output == *over-budget* ]]
    jq -n '{op: "onnx::Log", opset: 13, inputs: [{dtype: "int64", shape: [16], fill: 4}]}' >case.json
    run -2 triage --timeout 0.1
    [[ $output == *over-budget* ]]
    write_case Log 2
    run -1 triage --timeout 0.1
    holds '.kind == "hang"' out/findings/*/finding.json
}
