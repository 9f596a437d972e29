#!/usr/bin/env bats
# What a wrong result's finding expects, and what its reproducer asserts. Every fault here is injected.

bats_require_minimum_version 1.5.0
load ../holds

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    PATH=$RANKLE_BUILD/bin:$PATH
    clean=$RANKLE_BUILD/tests/doubling-clean.so
    faulty=$RANKLE_BUILD/tests/doubling-injected.so
    faulty_alone=$RANKLE_BUILD/tests/doubling-injected_on_threads.so
}

# write_case OP [MEMBERS]
write_case() {
    jq -n --arg op "$1" "{\$op, inputs: [{dtype: \"float32\", shape: [2], values: [3, 4]}], ${2:-}}" >case.json
}

# build_reproducer [PLUGIN]
build_reproducer() {
    clang -I "$RANKLE_BUILD/include" out/findings/*/repro.c "$@" -L "$RANKLE_BUILD/lib" -lrankle-plugin -lrankle-kernels -lm -ldl -o repro
}

@test "two builds that differ with no reference: nothing is expected, and the reproducer takes both" {
    write_case own::Twice
    run -1 rankle triage case.json --target "$clean" --against "$faulty" --out out
    holds '.signature == "own::Twice against float value" and .reproduced' out/findings/*/finding.json
    holds 'has("expected") | not' out/findings/*/case.json
    run -1 env -C out/findings/* sh -c "$(jq -r .command out/findings/*/finding.json)"
    build_reproducer
    run -1 ./repro "$clean" "$faulty"
    [[ $output == *'wrong result: the two calls disagree'* ]]
    run -0 ./repro "$clean" "$clean"
    run -2 ./repro "$clean" ./absent.so
    run -2 ./repro
}

@test "a transformation's finding passes once the plain call is mended" {
    write_case own::Twice 'transformations: [{name: "threads"}]'
    run -1 rankle triage case.json --target "$faulty_alone" --out out
    holds '.signature == "own::Twice transform float value" and .reproduced' out/findings/*/finding.json
    holds 'has("expected") | not' out/findings/*/case.json
    run -1 rankle run out/findings/*/case.json --target "$faulty_alone"
    run -0 rankle run out/findings/*/case.json --target "$clean"
    build_reproducer
    run -1 ./repro "$faulty_alone" "$faulty_alone"
    run -0 ./repro "$clean" "$clean"
}

@test "the build that the reference shows to be right has no finding" {
    write_case onnx::Neg
    run -0 rankle run case.json --target "$clean" --against "$faulty"
    [[ $output == *'This result is right, and what the other target gives is wrong.'* ]]
    run -0 rankle triage case.json --target "$clean" --against "$faulty" --out out
}

@test "the build that it shows to be wrong is held to the reference's answer" {
    write_case onnx::Neg
    run -1 rankle triage case.json --target "$faulty" --against "$clean" --oracles against --out out
    holds '.oracle == "against" and .reproduced' out/findings/*/finding.json
    run -1 rankle run out/findings/*/case.json --target "$faulty" --oracles expected
    run -0 rankle run out/findings/*/case.json --target "$clean"
    build_reproducer "$clean"
    run -0 ./repro
}

@test "a result that a Case expects and does not get is a finding, which reproduces" {
    write_case own::Twice 'expected: [null, {dtype: "float32", shape: [], fill: 1}]'
    run -1 rankle triage case.json --target "$clean" --out out
    holds '.difference == "missing" and .reproduced' out/findings/*/finding.json
}
