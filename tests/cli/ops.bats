#!/usr/bin/env bats
# rankle ops OP

bats_require_minimum_version 1.5.0
load ../holds

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export PATH="$RANKLE_BUILD/bin:$PATH"
}

@test "the Case that it prints is one that the target accepts" {
    for op in index_select CONV onnx::Gather attention; do
        rankle ops "$op" --json | jq .case >case.json
        rankle run case.json --json >result.json
        holds '.status == "ok"' result.json
    done
    rankle ops attention | sed -n '/^{/,$p' | jq . | diff - case.json
}

@test "an unknown name gets the nearest, and two names are refused" {
    run -2 rankle ops index_selct
    [[ $output == *'did you mean index_select?'* ]]
    run -2 rankle ops add sub
}
