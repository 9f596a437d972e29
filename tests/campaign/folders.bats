#!/usr/bin/env bats
# A campaign's folder through interruptions, damage and time.
# shellcheck disable=SC2154 # `start` sets $started

load campaign

fault=index-select-scalar-overrun

fuzz_fault() {
    exec rankle fuzz index_select --target "$(plugin $fault)" --no-seeds --out out "$@"
}

all_files_are_whole() {
    local folder
    for folder in out/findings/*/; do
        holds .signature "$folder/finding.json"
        [[ -s $folder/case.json && -s $folder/original.pb && -s $folder/issue.md && -s $folder/repro.c ]]
    done
    holds '.operators.index_select.cases > 0' out/stats.json
    [[ ! -e out/unreadable ]]
}

@test "Ctrl-C keeps what was found, and prints the summary" {
    start fuzz_fault --time 600
    await exists 'out/findings/*/finding.json'
    run ! nothing_runs_here
    kill -INT -- "-$started"
    local code=0
    wait "$started" || code=$?
    ((code == 1))
    grep '1 finding, 1 new' started.out
    all_files_are_whole
    exists 'out/corpus/*/index_select/*.pb'
    await nothing_runs_here
}

@test "a second campaign on a folder in use is refused" {
    start fuzz_fault --time 600
    await exists 'out/.work/*'
    run -2 rankle fuzz min --runs 1 --out out
    [[ $output == *"out is in use"* ]]
}

@test "ten kills lose no finding and leave no process, and the run resumes" {
    RANDOM=1
    local engines=(libfuzzer libfuzzer afl) found=
    for round in {1..10}; do
        start fuzz_fault --time 600 --jobs $((round % 2 + 1)) --engine "${engines[round % 3]}"
        ((round != 5)) || await exists 'out/findings/*/finding.json'
        sleep "$((RANDOM % 2)).$((RANDOM % 100))"
        kill -KILL "$started"
        wait "$started" || true
        await nothing_runs_here
        [[ -z $found || -s $found ]]
        found=$(compgen -G 'out/findings/*/finding.json' || true)
    done
    run -1 fuzz_fault --runs 100
    [[ $output == *"1 finding, 0 new"* ]]
    all_files_are_whole
    [[ ! -e out/.work ]]
}

@test "a corrupt corpus file is set aside, and counts add up across runs" {
    run -0 rankle fuzz min --no-seeds --seed 1 --runs 500 --out out
    local files=(out/corpus/kernels/min/*.pb)
    truncate --size=-2 "${files[0]}"
    cp "${files[0]}" cut
    run -0 rankle fuzz min --no-seeds --seed 1 --runs 500 --out out
    [[ $output == *"truncated or malformed; it is set aside"* ]]
    cmp cut "out/unreadable/$(basename "${files[0]}")"
    holds '.operators.min.cases == 1000' out/stats.json
}

on_a_full_disk() {
    mount -t tmpfs -o size=4m none out
    local options=(--target "$1" --no-seeds --seed 1 --out out)
    rankle fuzz index_select "${options[@]}" --runs 20000
    cp -r out/findings before
    cat /dev/zero >out/filler
    rankle fuzz index_select min "${options[@]}" --runs 20000 2>full.err
    echo $? >full.status
    rm out/filler
    rankle fuzz index_select min "${options[@]}" --runs 2000
    echo $? >resumed.status
    cp -r out after
}

@test "a full disk is an error that loses nothing" {
    unshare --map-root-user --mount true || skip "no mount namespaces"
    mkdir out
    export -f on_a_full_disk
    unshare --map-root-user --mount bash -c "on_a_full_disk '$(plugin $fault)'"
    [[ $(<full.status) == 2 && $(<resumed.status) == 1 ]]
    grep 'No space left' full.err
    rmdir out && mv after out
    all_files_are_whole
    diff -r --exclude finding.json before out/findings
}

@test "a large corpus is pruned, and the user's own files stay" {
    run -0 rankle fuzz abs --no-seeds --seed 1 --runs 1 --out out
    python3 - <<'END'
import hashlib
import struct
for number in range(1100):
    values = struct.pack("<f", number)
    case = b"\x08\x01\x12\x09onnx::Abs\x18\x0d\x22\x0a\x12\x08\x08\x01\x1a\x04" + values + b"\x78\x01"
    name = hashlib.sha1(case).hexdigest() if number else "mine"
    open(f"out/corpus/kernels/abs/{name}.pb", "wb").write(case)
END
    run -0 rankle fuzz abs --no-seeds --seed 1 --runs 2000 --out out
    local files=(out/corpus/kernels/abs/*)
    ((${#files[@]} >= 384 && ${#files[@]} < 500))
    [[ -e out/corpus/kernels/abs/mine.pb && ! -e out/unreadable ]]
}

@test "known findings can be set not to fail a job" {
    run -1 fuzz_fault --seed 1 --runs 20000 --fail-on new
    run -0 fuzz_fault --seed 1 --runs 2000 --fail-on new
    run -1 fuzz_fault --seed 1 --runs 2000
    run -0 fuzz_fault --seed 1 --runs 2000 --fail-on none
}

@test "shards share the operators out" {
    for shard in 1 2 3; do
        run -0 rankle fuzz --shard "$shard/3" --no-seeds --runs 1 --out "$shard"
    done
    holds -s --argjson all "$(described)" '[.[].operators | keys[]] | length == $all and (unique | length == $all)' {1,2,3}/stats.json
}

@test "a campaign folder of format 1 opens whole" {
    cp -r "$BATS_TEST_DIRNAME/../frozen/campaign-1" out
    local before
    before=$(jq .operators.index_select.cases out/stats.json)
    run -1 fuzz_fault --seed 1 --runs 2000
    [[ $output == *"1 finding, 0 new"* ]]
    all_files_are_whole
    holds --argjson before "$before" '.operators.index_select | .cases > $before and .skipped > 0' out/stats.json
    run -1 rankle verify out --target "$(plugin $fault)"
    run -0 rankle report out
    run -0 rankle merge "$BATS_TEST_DIRNAME/../frozen/campaign-1" --out merged
    diff -r "$BATS_TEST_DIRNAME/../frozen/campaign-1/corpus" merged/corpus
}

@test "a campaign with states and Cases of format 2 opens whole" {
    local frozen="$BATS_TEST_DIRNAME/../frozen/campaign-2"
    cp -r "$frozen" out
    cp "$(plugin max-lost-nan)" injected.so
    run -1 rankle fuzz index_select --target ./injected.so --no-seeds --seed 1 --runs 200 --out out --json
    holds '.new_findings == 0 and .fixed_findings == 1 and .untested == [] and [.findings[].kind] == ["wrong-result"]' <<<"${lines[-1]}"
    cp "$(plugin $fault)" injected.so
    run -1 rankle fuzz index_select --target ./injected.so --no-seeds --seed 1 --runs 200 --out out --fail-on new
    holds -s 'map([.kind, .state]) == [["out-of-bounds", "open"], ["wrong-result", "fixed"]]' out/findings/*/finding.json
    diff <(ls "$frozen/findings") <(ls out/findings)
    run ! exists 'out/findings/*/kept'
    run -0 rankle report out
    run -0 rankle merge "$frozen" --out merged
    diff -r "$frozen/corpus" merged/corpus
}
