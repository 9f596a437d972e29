#!/usr/bin/env bats
# Triage and skipping, on the faults that injected.c injects.

load ../cli/findings

target=$RANKLE_BUILD/tests/injected/plugin.so

# write_case OP SHAPE
write_case() {
    echo "{\"op\": \"onnx::$1\", \"opset\": 13, \"inputs\": [{\"dtype\": \"float32\", \"shape\": [$2], \"fill\": 2}]}" >case.json
}

# shellcheck disable=SC2120 # the options come through `run`
triage() {
    rankle triage case.json --target "$target" --out out "$@"
}

fuzz() {
    rankle fuzz relu --target "$target" --no-seeds --seed 1 --out out "$@"
}

@test "a fault behind another is found in the same run, and a resumed run skips both" {
    run -1 fuzz --runs 4000
    holds --slurp 'length == 2 and any(.signature | test("rank == 3")) and any(.signature | test("!= 5"))' out/findings/*/finding.json
    holds '.operators.relu | .deaths < 25 and .skipped > 10 * .deaths and .accepted > 500' out/stats.json
    before=$(jq .operators.relu.deaths out/stats.json)
    run -1 fuzz --runs 500
    holds ".operators.relu.deaths <= $before + 2" out/stats.json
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
        run -0 triage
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
    run -0 triage --timeout 0.1
    [[ $output == *over-budget* ]]
    jq -n '{op: "onnx::Log", opset: 13, inputs: [{dtype: "int64", shape: [16], fill: 4}]}' >case.json
    run -0 triage --timeout 0.1
    write_case Log 2
    run -1 triage --timeout 0.1
    holds '.kind == "hang"' out/findings/*/finding.json
}

@test "a suppression skips its cases, and leaves the rest to be found" {
    cat >known.ini <<'END'
[shallow]
target = injected
versions = 0.9, 1.2.*
operator = onnx::Relu
condition = rank(0) != 3 and omitted(0) == false or dim(0, 1) == 5
link = https://example.org/1
END
    run fuzz --runs 300 --suppressions known.ini --oracles none
    holds '.operators.relu.skipped > 20' out/stats.json
    holds --slurp 'all(.signature | test("!= 5") | not)' <(cat out/findings/*/finding.json 2>/dev/null)
}

@test "a suppression marks findings of its own target and versions, for as long as it is given" {
    write_case Relu 4
    printf '[known]\nversions = 1.2.3\nsignature = failed check in *rank == 3\n' >known.ini
    run -0 triage --suppressions known.ini
    holds '.suppressed' out/findings/*/finding.json
    for other in 's/1.2.3/1.2.4/' '1a target = other' '1a operator = min'; do
        sed "$other" known.ini >other.ini
        run -1 triage --suppressions other.ini
        holds '.suppressed | not' out/findings/*/finding.json
    done
}

@test "a suppression file may be saved by a Windows editor" {
    write_case Relu 4
    printf '\xef\xbb\xbf[known]\r\nsignature = failed check in *rank == 3 \r\n' >known.ini
    run -0 triage --suppressions known.ini
    holds '.suppressed' out/findings/*/finding.json
}

@test "a suppression's names may be in any letter case" {
    write_case Relu 4
    for operator in RELU ONNX::relu; do
        printf '# Known\r[known]\rTarget = Injected\rOPERATOR = %s\rsignature = *\r' $operator >known.ini
        run -0 triage --suppressions known.ini
    done
}

@test "a bad suppression file gets one line that gives the place" {
    write_case Relu 4
    while IFS='|' read -r text words; do
        printf '%b' "$text" >bad.ini
        run -2 triage --suppressions bad.ini
        [ "${#lines[@]}" -eq 1 ]
        [[ $output == *bad.ini*"$words"* ]]
    done <<'END'
[a]\noperator = relu\ncondition = rank(0) = 2\n|[a]: condition, column 9
[a]\nsignatur = x\n|[a]: signatur is none of
[a]\nlink = x\n|[a]: it needs a condition or a signature
[a]\ncondition = inputs > 0\n|[a]: a condition needs an operator
[a]\nsignature = x\n[a]\nsignature = y\n|[a]: two entries
[a]\ntarget = pytorch@system\nsignature = x\n|[a]: target is
[a]\nsignature = "x"\n|[a]: signature is in quotes
[a]\nsignature = x  # seen\n|[a]: signature has a comment
[a]\ntarget =\xc2\xa0pytorch\nsignature = x\n|[a]: target has a character that is not ASCII
[a]\nnonsense\n|nonsense
END
}
