#!/usr/bin/env bats
# The OSS-Fuzz build for AFL++, which has no custom mutator there. A test of faults uses the build of the test before it.

load oss_fuzz

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkdir nothing
    printf '%064d' 0 | tr 0 '\0' >nothing/zeros
}

replays_seeds() {
    "$1" "$2"/*
}

fuzzes_persistently() {
    afl_fuzz "${moved:?}/min" nothing 2000
    grep -E '^target_mode.*persistent' afl/default/fuzzer_stats
    grep -E '^saved_crashes +: 0$' afl/default/fuzzer_stats
    [ "$(find afl/default/queue -name 'id:*' | wc -l)" -gt 20 ]
}

crashes_with() {
    afl_fuzz "${harness:?}" nothing 1000000 || return
    grep execs_done afl/default/fuzzer_stats
    "$harness" afl/default/crashes/id:* >log 2>&1
    grep -qE "$1" log || fails_with_log "no such crash"
}

# finds FAULT TEXT
finds() {
    with_fault "${checkout:?}/tests/faults/$1.patch" crashes_with "$2"
}

@test "address: every harness runs from a moved \$OUT" {
    build_for afl address
    every_harness_runs replays_seeds
    fuzzes_persistently
}

@test "address: AFL++ finds injected overruns and an abort" {
    finds index-select-scalar-overrun heap-buffer-overflow
    finds min-broadcast-overrun heap-buffer-overflow
    finds gru-block-cell-rank-abort 'Assertion .* failed'
}

@test "undefined: every harness runs from a moved \$OUT" {
    build_for afl undefined
    every_harness_runs replays_seeds
    fuzzes_persistently
}

@test "undefined: AFL++ finds an injected division by zero" {
    finds pad-empty-wrap 'runtime error: division by zero'
}
