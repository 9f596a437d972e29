#!/usr/bin/env bats
# The Makefile's goals, and the script that counts tests.

bats_require_minimum_version 1.5.0

setup() {
    checkout=$(realpath "$BATS_TEST_DIRNAME/../..")
    cd "$BATS_TEST_TMPDIR" || return
}

# The build is taken as done, since other tests are running from it.
make_here() {
    ln -sfn "$RANKLE_BUILD" build
    env -u MAKEFLAGS -u MAKELEVEL make -f "$checkout/Makefile" --old-file=all SETUP=no "$@"
}

# counts TAP STATUS: the result of a project whose one test program prints TAP and exits with STATUS.
counts() {
    printf '%b' "$1" >tap
    echo "add_test(program sh -c \"cat tap; exit $2\")" >CTestTestfile.cmake
    "$checkout/scripts/test.sh" .
}

@test "fuzz-OP takes a native name, and a folder with a space and a quote" {
    run -0 make_here fuzz-onnx::Neg TIME=1 OUT="it's here"
    [ -f "it's here/stats.json" ]
}

@test "a fault of the input is make's error, and a finding is not" {
    run -2 make_here fuzz-index_selec
    [[ $output == *index_select* ]]
    local faulty=$RANKLE_BUILD/faults/gru-block-cell-rank-abort/plugin.so
    run -1 "$RANKLE_BUILD/bin/rankle" fuzz gru_block_cell --target "$faulty" --runs 20000 --seed 1 \
        --stop-after 1 --out found
    run -0 make_here fuzz-gru_block_cell TARGET="$faulty" TIME=1 OUT=found
    [[ ${lines[-1]} == *"it has findings"* ]]
}

@test "set-up refuses an unknown group" {
    run -2 "$checkout/scripts/setup.sh" buidl
    [[ $output == *"no group 'buidl'"* ]]
}

@test "tests are counted one by one, and a skip fails only in CI" {
    CI='' run -0 counts 'ok 1 a\nok 2 b # skip why\nnot ok 3 # SKIP c\n' 0
    [ "${lines[-1]}" = "1 passed, 0 failed, 2 skipped" ]
    CI=true run -1 counts 'ok 1 a\nok 2 b # skip why\n' 0
    [ "${lines[-1]}" = "1 passed, 1 failed" ]
    run -1 counts 'not ok 1 a\nnot ok 2 b\n' 1
    [ "${lines[-1]}" = "0 passed, 2 failed" ]
}

@test "a program fails if it dies after its tests, or runs none" {
    run -1 counts 'ok 1 a\n' 1
    [ "${lines[-1]}" = "1 passed, 1 failed" ]
    run -1 counts '' 0
    [ "${lines[-1]}" = "0 passed, 1 failed" ]
}
