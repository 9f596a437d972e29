#!/usr/bin/env bats
# OSS-Fuzz's coverage build, of one harness.

bats_require_minimum_version 1.5.0
load ../holds

@test "llvm-cov finds every source file of a harness" {
    local checkout flags='-O0 -fprofile-instr-generate -fcoverage-mapping'
    checkout=$(realpath "$BATS_TEST_DIRNAME/../..")
    cd "$BATS_TEST_TMPDIR"
    CC=clang CXX=clang++ CFLAGS=$flags CXXFLAGS=$flags LIB_FUZZING_ENGINE=-fsanitize=fuzzer \
        cmake -S "$checkout" -B work -G Ninja -DRANKLE_HARNESSES=ON
    cmake --build work --target harness-min
    readelf --file-header work/bin/min | grep -q 'Type: *EXEC'
    LLVM_PROFILE_FILE=min.profraw work/bin/min "$checkout"/corpus/min/*
    llvm-profdata merge min.profraw --output min.profdata
    llvm-cov export --summary-only --instr-profile min.profdata work/bin/min >report.json
    holds 'any(.data[].files[]; (.filename | contains("kernels/")) and .summary.lines.covered > 0)' report.json
    jq --raw-output '.data[].files[].filename' report.json | xargs --delimiter '\n' ls >/dev/null
}
