#!/usr/bin/env bats
# What Rankle did not write, it never deletes or overwrites. Every fault is injected.
# shellcheck disable=SC2030,SC2031 # each test sets $folder for itself

load campaign
load toy

# Finds the overrun, and leaves its folder in $folder.
found() {
    toy "$OVERRUN"
    run -1 fuzz_toy relu --runs 500 --oracles none
    folder=$(echo out/findings/*)
}

work_on() {
    mkdir "$1/patches"
    echo 'My patch.' >"$1/patches/fix.patch"
    echo 'My notes.' | tee "$1/notes.txt" >"$1/.hidden"
    echo 'My edit.' >>"$1/issue.md"
    sed -i 's/^No other release was tried\.$/&\nMy line among the releases./' "$1/issue.md"
    jq '.ticket = {number: 7}' "$1/finding.json" >changed.json
    mv changed.json "$1/finding.json"
}

files_stay() {
    [[ $(cat "$1/patches/fix.patch" "$1/notes.txt") == $'My patch.\nMy notes.' ]]
}

all_stays() {
    files_stay "$1"
    [[ $(grep -c -e '^My edit' -e '^My line' "$1/issue.md") == 2 ]]
    holds '.ticket == {number: 7}' "$1/finding.json"
}

@test "verify and a resumed campaign keep notes, edits and added members" {
    found
    work_on "$folder"
    run -0 rankle verify out
    all_stays "$folder"
    grep -q '^- kernels: does not fail' "$folder/issue.md"
    run -1 fuzz_toy relu --runs 500 --no-skips --oracles none
    all_stays "$folder"
}

@test "merge keeps the work in its output, and brings along that in its inputs" {
    found
    cp -r out better
    sed -i 's/"reproduced": true/"reproduced": false/' "$folder/finding.json"
    work_on "$folder"
    cp -r out worked
    echo 'Other notes.' >"better/${folder#out/}/notes.txt"
    rankle merge better --out out
    all_stays "$folder"
    [[ -s $folder/.hidden && $(cat "$folder"/kept/*-notes.txt) == 'Other notes.' ]]
    rankle merge worked better --out all
    all_stays "all/${folder#out/}"
    cp -r all once
    rankle merge better worked --out all
    diff -r all once
}

@test "merge keeps edits to a finding of format 1" {
    cp -r "$BATS_TEST_DIRNAME/../frozen/campaign-1" out
    folder=$(echo out/findings/*)
    sed -i 's/"reproduced": true/"reproduced": false/' "$folder/finding.json"
    work_on "$folder"
    rankle merge "$BATS_TEST_DIRNAME/../frozen/campaign-1" --out out
    all_stays "$folder"
}

@test "a damaged finding.json is no all-clear, and finding the bug again loses nothing" {
    found
    work_on "$folder"
    echo '{"cut' >"$folder/finding.json"
    run -2 fuzz_toy matmul --runs 500
    [[ $output == *finding.json* && $output != *"No findings"* ]]
    run -1 fuzz_toy relu --runs 500 --oracles none
    files_stay "$folder"
    holds '.state == "open"' "$folder/finding.json"
    [[ $(cat "$folder"/kept/*-finding.json) == '{"cut' ]]
    grep -q '^My edit' "$folder"/kept/*-issue.md
}

@test "a finding that returns keeps the work that was done on it" {
    found
    work_on "$folder"
    toy 'if (count == 8) y[count] = 0;'
    run -1 fuzz_toy relu --runs 2000 --oracles none --fail-on new
    files_stay "$folder"
    holds '.ticket == {number: 7} and .reopened == 1' "$folder/finding.json"
    local kept=("$folder"/kept/*)
    ((${#kept[@]} == 1))
    grep -q '^My edit' "${kept[0]}"
}

@test "someone else's stats.json and report are left alone" {
    mkdir out
    echo '{"visits": 3}' >out/stats.json
    relu_case 1 >case.json
    for command in 'fuzz relu --runs 10' 'triage case.json' "merge $BATS_TEST_DIRNAME/../frozen/campaign-1"; do
        # shellcheck disable=SC2086
        run -2 rankle $command --out out
        [[ $output == *"stats.json was not written by Rankle"* && $(ls -A out) == stats.json ]]
    done
    rm out/stats.json
    for name in report.html report.sarif; do
        echo 'Mine.' >"out/$name"
        run -0 rankle fuzz relu --runs 10 --out out
        run -2 rankle report out
        [[ $(<"out/$name") == 'Mine.' ]]
        rm "out/$name"
    done
    run -0 rankle report out
    run -0 rankle report out
}

@test "merge keeps the names of a user's own Cases" {
    mkdir -p {a,b}/corpus/kernels/relu
    relu_case 1 >a/corpus/kernels/relu/mine.json
    relu_case 2 >b/corpus/kernels/relu/mine.json
    rankle merge a b a --out all
    holds -s 'map(.inputs[0].shape[0]) | sort == [1, 2]' all/corpus/kernels/relu/*mine.json
}

@test "control characters in a folder's name do not reach the terminal" {
    toy
    run -0 rankle fuzz relu --target ./toy.so --runs 100 --out $'a\033[2Jb'
    [[ $output == *'[2Jb'* && $output != *$'\033'* ]]
    run -0 rankle merge $'a\033[2Jb' --out $'c\033[2Jd'
    [[ $output == *'[2Jd'* && $output != *$'\033'* ]]
}
