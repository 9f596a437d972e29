#!/usr/bin/env bats
# rankle triage, on injected faults.
# shellcheck disable=SC2154 # findings.bash and `run` set the variables

load findings
load models

@test "a failing Case becomes a whole, minimal finding" {
    found "$overrun" out --json
    holds 'length == 1 and .[0].status == "new"' <<<"$output"
    cd "out/findings/$(jq -r '.[0].id' <<<"$output")"
    holds '.version == 1 and .op == "aten::index_select" and .kind == "out-of-bounds" and .count == 1
        and .reproduced and .dtypes == ["float64", "int64"] and (.explanation | length > 0)' finding.json
    holds '.inputs[1].shape == [2]' case.json
    run -1 rankle run original.pb --target "$(plugin "$overrun")"
    grep -q heap-buffer-overflow log.txt
    for words in '# index_select writes out of bounds when ' 'rk_index_select(&call)' 'found by fuzzing'; do
        grep -qF "$words" issue.md
    done
    run -1 grep -F "$HOME/" log.txt issue.md
}

@test "each kind's reproducer fails with the fault, and passes without it" {
    for file in "$cases"/*.json; do
        fault=$(basename "$file" .json)
        limit=5
        [[ $fault != *endless* ]] || limit=0.3
        found "$fault" "$fault" --timeout "$limit" --json
        folder="$fault/findings/$(jq -r '.[0].id' <<<"$output")"
        holds .reproduced "$folder/finding.json"
        command=$(jq -r .command "$folder/finding.json")
        pushd "$folder"
        run sh -c "ulimit -t 2 && $command"
        faulty="$status $output"
        # Memory that was never written shows only in what is printed.
        ((status != 0 && status != 127)) || holds '.kind == "uninitialized"' finding.json
        run -0 sh -c "${command/faults\/$fault/lib/rankle/kernels}"
        [ "$status $output" != "$faulty" ]
        popd
    done
}

@test "the same fault is counted, not written again" {
    found "$overrun" out
    sed 's/float64/int8/; s/2\.5/3/' "$cases/$overrun.json" >other.json
    run -1 rankle triage other.json --target "$(plugin "$overrun")" --out out --json
    holds '.[0].status == "known"' <<<"$output"
    holds -s 'length == 1 and .[0].count == 2 and .[0].dtypes == ["float64", "int8", "int64"]' out/findings/*/finding.json
}

@test "a finding's folder is an input, and one that no longer fails says so" {
    found "$overrun" out
    run -0 rankle triage out --out clean --json
    holds 'length == 1 and .[0].status == "does-not-fail" and (.[0].message | test("rejected"))' <<<"$output"
    [ ! -e clean/findings ]
}

@test "corrupt files are named, the rest go on, and no input changes" {
    mkdir in
    echo '{"op": ' >in/a.json
    printf 'junk' >in/b.onnx
    printf 'junk' >in/crash-1
    echo '{"op": "onnx::Mim", "inputs": []}' >in/d.json
    run -2 rankle triage in missing.json --out out
    [[ $output == *"did you mean onnx::Min"* && $output == *"crash-1: "*"--op"* && $output == *missing.json* ]]
    cp "$cases/$overrun.json" in/z.json
    before=$(fingerprint in)
    run -1 --separate-stderr rankle triage in --target "$(plugin "$overrun")" --out out --json
    holds 'map(.status) == ["unreadable", "unreadable", "unreadable", "unreadable", "new"]' <<<"$output"
    [[ $stderr == *in/a.json*in/b.onnx* ]]
    [ "$(fingerprint in)" = "$before" ]
}

@test "an engine's bytes take their operator from --op, ClusterFuzz's name or AFL++'s notes" {
    # Some of these choices change the rank of an input.
    mkdir -p raw afl/default/{crashes,queue}
    for i in {1..100}; do printf %b "$(sha512sum <<<"$i" | sed 's/ .*//; s/../\\x&/g')" >"raw/crash-$i"; done
    echo 'a log' >raw/fuzz-0.log
    run -1 rankle triage raw --op gru_block_cell --target "$(plugin gru-block-cell-rank-abort)" --out out --json
    holds 'length == 100' <<<"$output"
    crash=$(jq -r 'map(select(.status == "new"))[0].file' <<<"$output")
    cp "$crash" clusterfuzz-testcase-minimized-gru_block_cell-5634523
    cp "$crash" afl/default/crashes/id:000000,sig:06
    touch afl/default/crashes/README.txt afl/default/queue/id:000000 afl/default/plot_data
    printf '/out/gru_block_cell\n@@\n' >afl/default/cmdline
    run -1 rankle triage clusterfuzz-* afl --target "$(plugin gru-block-cell-rank-abort)" --out out --json
    holds 'map(.status) == ["known", "known"]' <<<"$output"
}

@test "a full disk leaves no part of a finding" {
    limited() { (ulimit -S -f 0 && rankle "$@"); }
    mkdir out && echo 1 >out/id
    run -2 limited triage "$cases/$overrun.json" --target "$(plugin "$overrun")" --out out
    [ -z "$(find out -path 'out/findings/*')" ]
    found "$overrun" out
}

@test "bad arguments are refused before a folder is made" {
    run -2 rankle triage
    run -2 rankle triage "$cases" --op index_selec --out out
    [[ $output == *"did you mean index_select"* ]]
    run -2 rankle triage "$cases" --target nothing@1 --out out
    [ ! -e out ]
}

@test "what was not put to the test gives status 2 and the cause" {
    mkdir empty
    run -2 rankle triage empty --out out
    [[ $output == *'skipped: the folder has no Case'* ]]
    abs() { echo "{\"op\": \"onnx::Abs\", \"inputs\": [{\"dtype\": \"$1\", \"shape\": [1], \"fill\": 1}]${2:-}}"; }
    abs float32 >good.json
    run -0 rankle triage good.json --out out
    abs complex64 >complex.json
    run -2 rankle triage good.json complex.json --out out
    [[ $output == *'complex.json: skipped: unsupported'* ]]
    run -2 rankle triage "$cases/constant-of-shape-unbudgeted.json" --out out
    [[ $output == *'skipped: over-budget'* ]]
    jq '.expected = [.inputs[0]]' "$cases/$overrun.json" >expects.json
    run -2 rankle triage expects.json --out out
    [[ $output == *'skipped: there is no result to compare'* ]]
    run -1 rankle triage empty "$cases/$overrun.json" --target "$(plugin "$overrun")" --out out
}

@test "nothing in a folder is passed over in silence" {
    mkdir -p in/finding in/test_data_set_0
    echo '{"op": "onnx::Abs", "inputs": [{"dtype": "int8", "shape": [1], "fill": 1}]}' >in/good.json
    touch in/finding/finding.json in/test_data_set_0/input_0.pb
    ln -s absent in/broken
    ln -s "$cases" in/linked
    mkfifo in/pipe
    run -2 --separate-stderr rankle triage in --out out --json
    holds 'map(select(.status == "unreadable").file)
        == ["in/broken", "in/finding/case.json", "in/linked", "in/pipe", "in/test_data_set_0/input_0.pb"]' <<<"$output"
}

@test "a file that is plainly something else is not taken for an engine's input" {
    printf 'import torch\ntorch.relu(torch.ones(3))\n' | tee script crash-1.sh >crash-2
    printf '\x93NUMPY\x01\x00' >array
    for file in script crash-1.sh array; do
        run -2 rankle triage "$file" --op relu --out out
        [[ $output == *"neither a Case nor an engine's input"* ]]
    done
    run -0 rankle triage crash-2 --op relu --out out
}

@test "control characters in a name do not reach the terminal" {
    name=$'a\e[2J\xc2\x9b\x7fb'
    mkdir -p "$name/corpus/kernels/$name"
    cp "$cases/$overrun.json" "$name/corpus/kernels/$name/$name.json"
    model "$name.onnx" "$(initializer a 1) $(node Abs a y)"
    shown() {
        run "-$1" rankle "${@:2}"
        [[ $output == *'[2J'* && $output != *[$'\e\x7f']* && $output != *$'\xc2\x9b'* ]]
    }
    shown 1 triage "$name/corpus/kernels" --target "$(plugin "$overrun")" --out "$name"
    shown 0 triage "$name/corpus/kernels" --out "$name" --json
    holds --arg name "$name" '.[0].file | startswith($name)' <<<"$output"
    shown 0 import "$name.onnx" --out "$name"
    shown 0 coverage "$name"
    shown 0 report "$name"
    shown 2 run "$name.json"
    cp "$RANKLE_BUILD/lib/rankle/kernels/plugin.so" "$name.so"
    shown 0 install "./$name.so"
    mkdir -p "$name/conditions/kernels"
    echo junk >"$name/conditions/kernels/index_select.json"
    run -0 rankle triage "$cases/$overrun.json" --out "$name"
    [[ $output == *'learned again'* && $output != *$'\e'* ]]
}
