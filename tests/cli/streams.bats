#!/usr/bin/env bats
# Standard streams that are closed, or cannot be written to.

bats_require_minimum_version 1.5.0

setup() {
    export PATH="$RANKLE_BUILD/bin:$PATH"
    cd "$BATS_TEST_TMPDIR" || return
    echo '{"op": "onnx::Neg", "opset": 13, "inputs": [{"dtype": "float32", "shape": [2], "fill": 1}]}' >case.json
}

# redirected REDIRECTIONS ARGUMENT...
redirected() {
    bash -c "exec rankle \"\$@\" $1" bash "${@:2}"
}

@test "a failed write to standard output gives status 2" {
    local command
    for command in --version --help 'fuzz --help' ops 'ops --json' 'run case.json --json' 'install kernels --json' \
        'fuzz neg --runs 100 --seed 1 --out out --json' 'merge out --out merged' 'report out'; do
        read -ra words <<<"$command"
        run -2 redirected '>/dev/full' "${words[@]}"
        [[ ${lines[-1]} == "rankle: cannot write to standard output"* ]]
    done
}

@test "so does a pipe with no reader" {
    run -2 python3 -c '
import os, subprocess, sys
reader, writer = os.pipe()
os.close(reader)
sys.exit(subprocess.call(["rankle", "ops"], stdout=writer))'
    [[ $output == "rankle: cannot write to standard output"* ]]
}

@test "closed streams change neither the status nor the findings" {
    local closed faulty=$RANKLE_BUILD/faults/gru-block-cell-rank-abort/plugin.so
    for closed in '<&-' '>&-' '2>&-' '<&- >&- 2>&-'; do
        run -0 redirected "$closed" run case.json
    done
    run -1 redirected '<&- >&- 2>&-' triage "$BATS_TEST_DIRNAME/cases/gru-block-cell-rank-abort.json" --target "$faulty" \
        --out out
    [ "$(jq '.kind == "abort" and .reproduced' out/findings/*/finding.json)" = true ]
}
