#!/usr/bin/env bats
# Fuzzing finds each injected fault from an empty corpus, and nothing in the clean kernels.

load campaign

field() {
    sed -n "s/^$2: //p" "$BATS_TEST_DIRNAME/../faults/$1.patch" | head -n 1
}

# finds FAULT [OPTION...]
finds() {
    run -1 rankle fuzz "$(field "$1" Operator)" --target "$(plugin "$1")" --no-seeds --seed 1 --runs 400000 \
        --stop-after 1 --timeout 1 --out "$1" "${@:2}"
    # One bad index is an overrun or a crash, as its value has it.
    holds --arg kind "$(field "$1" Kind)" \
        '.reproduced and (.kind == $kind or ($kind == "out-of-bounds" and (.signature | startswith("invalid access"))))' \
        "$1"/findings/*/finding.json
    # The clean kernels may refuse as over budget what the faulty ones tried to allocate.
    run rankle run "$1"/findings/*/case.json
    [[ $status == 0 || ($status == 2 && $output == *"over-budget: "*) ]]
}

@test "libFuzzer finds every injected fault" {
    local count=0
    for patch in "$BATS_TEST_DIRNAME"/../faults/*.patch; do
        echo "$patch"
        finds "$(basename "$patch" .patch)"
        count=$((count + 1))
    done
    ((count >= 28))
}

@test "AFL++ finds the four that mirror real bugs" {
    for fault in index-select-scalar-overrun min-broadcast-overrun gru-block-cell-rank-abort constant-of-shape-unbudgeted; do
        echo "$fault"
        finds "$fault" --engine afl
    done
}

@test "the clean kernels give no finding, under all oracles" {
    run -0 rankle fuzz --no-seeds --seed 1 --runs 1500 --out clean
    holds --argjson all "$(described)" \
        '.operators | length == $all and all(.[]; .cases == 1500 and .accepted > 0 and .compared > 0 and .blocks > 0)' clean/stats.json
}

@test "AFL++ finds nothing in the clean kernels, and keeps Cases" {
    run -0 rankle fuzz min --engine afl --no-seeds --seed 1 --runs 3000 --out clean
    holds '.operators.min | .cases >= 3000 and .accepted > 1000' clean/stats.json
    local kept=(clean/corpus/kernels/min/*.pb)
    ((${#kept[@]} > 10))
    run -0 rankle run "${kept[0]}"
}

@test "fuzzing goes on after a crash, and skips what it has learned to" {
    run -1 rankle fuzz gru_block_cell --target "$(plugin gru-block-cell-rank-abort)" --no-seeds --seed 1 --runs 20000 --out out
    holds '.operators.gru_block_cell | .cases + .skipped == 20000 and .skipped > 10 * .deaths and .deaths > 0' out/stats.json
    [[ $(find out/findings -name finding.json | wc -l) == 1 ]]
}

@test "one seed gives one corpus" {
    for out in first second; do
        run -0 rankle fuzz gather --no-seeds --seed 7 --runs 3000 --out "$out"
    done
    diff -r first/corpus second/corpus
}

@test "an unwritten output is uninitialized, however large" {
    for depth in 5 65535 900000; do
        jq -n --argjson depth $depth '{op: "onnx::OneHot", opset: 11, inputs: [{dtype: "int64", shape: [1], fill: $depth},
            {dtype: "int64", shape: [], fill: $depth}, {dtype: "float32", shape: [2], values: [0, 1]}]}' >case.json
        run -1 rankle run case.json --target "$(plugin one-hot-unwritten-row)" --json
        holds '.kind == "uninitialized"' <<<"$output"
    done
}
