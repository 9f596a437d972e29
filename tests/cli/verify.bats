#!/usr/bin/env bats
# rankle verify, on injected faults.
# shellcheck disable=SC2154 # findings.bash and `run` set the variables

load findings

@test "the table shows where each finding first fails, and where it is fixed" {
    found "$overrun" out
    found max-lost-nan out
    run -1 rankle verify out --json --target "$(plugin max-lost-nan)" "$(plugin "$overrun")" kernels
    holds 'map([.kind, (.results | map(.outcome)), .first_failing, .fixed_in]) | unique == [
        ["out-of-bounds", ["rejected", "fails", "rejected"], "index-select-scalar-overrun", "kernels"],
        ["wrong-result", ["fails", "passes", "passes"], "max-lost-nan", "index-select-scalar-overrun"]]' <<<"$output"
    run -1 rankle verify out --target kernels --target "$(plugin "$overrun")"
    [[ $output == *"first fails in $overrun"* ]]
    run -0 rankle verify out --target kernels
}

@test "outcomes are recorded once, and the user's edits to issue.md stay" {
    found "$overrun" out
    echo 'My own note.' | tee -a out/findings/*/issue.md
    before=$(fingerprint out)
    run -0 rankle verify out --no-record
    [ "$(fingerprint out)" = "$before" ]
    run -0 rankle verify out
    run -0 rankle verify out
    holds '.releases.kernels | startswith("rejects the input")' out/findings/*/finding.json
    [ "$(grep -c -e '^- kernels: rejects the input' -e '^My own note' out/findings/*/issue.md)" = 2 ]
    run -1 grep 'No other release' out/findings/*/issue.md
}

@test "git bisect finds the commit that brought a fault, past one that does not load" {
    found "$overrun" out
    cp -r out/findings/* one
    git init -q history
    cd history
    clean="$RANKLE_BUILD/lib/rankle/kernels/plugin.so"
    for build in "$clean" "$clean" /dev/null "$clean" "$(plugin "$overrun")" "$(plugin "$overrun")"; do
        ln -sf "$build" plugin.so
        git add plugin.so
        git -c user.name=test -c user.email=test@example.com commit -q --allow-empty -m "$build"
    done
    guilty=$(git rev-parse HEAD~1)
    git bisect start HEAD HEAD~5
    git bisect run "$RANKLE_BUILD/bin/rankle" verify ../one --bisect --target ./plugin.so
    [ "$(git rev-parse refs/bisect/bad)" = "$guilty" ]
    run -125 rankle verify ../one --bisect --target ./missing.so
}

@test "what cannot be checked is never reported as clean" {
    found "$overrun" out
    run -2 rankle verify missing
    run -2 rankle verify .
    run -2 rankle verify out --target ./missing.so
    file=$(echo out/findings/*/case.json)
    echo '{"op": "aten::unknown", "inputs": []}' >"$file"
    run -2 rankle verify out
    [[ $output == *unsupported* ]]
    echo junk >"$file"
    run -2 rankle verify out
    [[ $output == *case.json* ]]
    echo junk >"${file/case/finding}"
    run -2 rankle verify out
    [[ $output == *finding.json* ]]
}
