#!/usr/bin/env bats
# ONNX models, in rankle import and rankle triage.
# shellcheck disable=SC2154 # findings.bash and `run` set the variables

load findings
load models

# Only Div's real first input, the least int64, meets the injected fault.
chain() {
    model "$1" "$(initializer a '-9223372036854775807') $(initializer b '-1')
        $(node Add 'a b' sum) $(node Div 'sum b' y) $(node Abs b z)"
}

@test "import stores each node with the results of those before it" {
    mkdir -p tests/one
    chain tests/one/model.onnx
    run -0 rankle import tests --out out
    [[ $output == *"Nodes imported into out: 3."* ]]
    run -1 rankle run out/corpus/imported/onnx::Div/*.pb --target "$(plugin div-unchecked-overflow)"
    before=$(fingerprint out)
    run -0 rankle import tests/one/model.onnx --out out
    [ "$(fingerprint out)" = "$before" ]
}

@test "a campaign starts from what was imported" {
    chain chain.onnx
    rankle import chain.onnx --out out
    run -1 rankle fuzz div --target "$(plugin div-unchecked-overflow)" --runs 50 --seed 1 --out out
    stored=$(echo out/corpus/imported/onnx::Div/*.pb)
    cmp "$stored" out/findings/*/original.pb
}

@test "import skips a node with the reason, and goes on past a corrupt file" {
    model a.onnx "initializer { name: 'w' data_type: 1 dims: 1 data_location: EXTERNAL
        external_data { key: 'location' value: 'weights' } } $(node Abs w y)"
    printf 'junk' >b.onnx
    model c.onnx "$(initializer a 1) $(node ../../Abs a y)"
    chain d.onnx
    mkdir empty
    run -2 rankle import . empty --out out
    [[ $output == *'a.onnx: skipped node "y"'*external*b.onnx*'empty: the folder has no'* ]]
    [ "$(find out/corpus/imported -mindepth 2 -maxdepth 2 -name '*.pb' | wc -l)" -ge 3 ]
    [ -z "$(find . -name Abs)" ]
}

@test "triage cuts the failing node out of a model" {
    chain chain.onnx
    run -1 rankle triage chain.onnx --target "$(plugin div-unchecked-overflow)" --out out --json
    holds 'map([.node, .status]) == [["y", "new"]]' <<<"$output"
    holds '.op == "onnx::Div" and .reproduced' out/findings/*/finding.json
    run -0 rankle triage chain.onnx --out clean
    [[ $output == *"3 of 3 nodes were run, and none fails alone"* ]]
}
