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

@test "triage finds a fault in a branch, a later turn, a function, external data and a later set of test data" {
    hidden_divisions -9223372036854775808 -1
    run -1 --separate-stderr rankle triage branch loop function external sets --out out --json \
        --target "$(plugin div-unchecked-overflow)"
    holds 'map(select(.id) | [.file, .node, .test_data]) == [["branch/model.onnx", "y/e", null],
        ["loop/model.onnx", "y/q", null], ["function/model.onnx", "y/q", null], ["external/model.onnx", "q", null],
        ["sets/model.onnx", "y", "test_data_set_1"]]' <<<"$output"
}

@test "the same models are clean without the fault, and all of them is imported" {
    hidden_divisions 6 -1
    run -0 --separate-stderr rankle triage branch loop function external sets --out out --json
    holds 'length == 6 and all(.status == "does-not-fail")' <<<"$output"
    run -0 rankle import branch loop function external sets --out out
    [[ $output == "Models read: 5. Nodes imported into out: 13. Nodes skipped: 0." ]]
}

@test "test data is bound by name, and compared within ONNX's tolerance" {
    difference near -18.01
    run -0 rankle triage near --out out
    difference far -18.03
    run -1 rankle triage far --out out
    [[ $output == *': new '*'is -18.0, but '*' -18.03.'* ]]
    holds '.kind == "wrong-result" and .op == "graph"' out/findings/*/finding.json
    rm -r out
    run -0 rankle triage far --out out --oracles none

    model near/model.onnx "$(declared input b float 2) $(declared input a float 2) $(declared output y float 2)
        $(node Sub 'b a' y)"
    run -0 rankle triage near --out out
    cp near/model.onnx far
    run -1 rankle triage far --out out
    holds '.kind == "wrong-result" and .op == "onnx::Sub"' out/findings/*/finding.json
}

@test "test data that cannot all be used is no all-clear" {
    difference m -18
    test_data m/test_data_set_0/input_0.pb c float 1 2
    run -2 rankle triage m --out out
    [[ $output == *'input_0.pb: it is named "c", and the model has no such input' ]]
    test_data m/test_data_set_0/input_0.pb a float 1 2
    run -2 rankle triage m --out out
    [[ $output == *'another file is for input "a" too' ]]
    rm m/test_data_set_0/input_0.pb
    run -2 rankle triage m --out out
    [[ $output == *'skipped: the test data lacks input "b"' ]]
}

@test "a node that is not run gives status 2 and the cause" {
    local result
    result=$(declared output y int64 1)
    while IFS='|' read -r words graph; do
        model m.onnx "$(initializer a 1) $(initializer n 1000) $(declared input x float 2) $result $graph" \
            "functions { name: 'Again' input: 'p' output: 'q' $(node Again p q) }"
        run -2 rankle triage m.onnx --out out
        [[ $output == *skipped*"$words"* ]]
    done <<END
unsupported|$(node Unheard a y)
rejected, with inputs that were made up|$(node Add 'a x' y)
no node to run|
nested more than 32 deep|$(node Again a y)
only a Scan that goes forwards|$(node Scan a y "$(subgraph body '')")
only its first 256 turns|$(node Loop 'n - a' y "$(subgraph body "$(declared input i int64) $(declared input c bool) \
        $(declared input v int64 1) $(declared output c bool) $(declared output v int64 1)")")
END
}

@test "a suppressed node leaves the rest of its model untested" {
    chain chain.onnx
    printf '[all]\nsignature = *\n' >known.ini
    run -2 rankle triage chain.onnx --target "$(plugin div-unchecked-overflow)" --out out --suppressions known.ini
    [[ $output == *suppressed*'the whole model is not tested'* ]]
}

@test "import gives 1 for a node that fails, and 2 for one that it skips" {
    chain chain.onnx
    run -1 rankle import chain.onnx --target "$(plugin div-unchecked-overflow)" --out out
    [[ $output == *'node "y" fails'*'Nodes imported into out: 3.'* ]]
    model m.onnx "$(node Abs absent y)"
    run -2 rankle import m.onnx --out out
    [[ $output == *'Nodes skipped: 1.' ]]
}

@test "a function's attribute has its default where the call gives none" {
    local function
    function="name: 'F' domain: 'local' input: 'p' output: 'q' opset_import { version: 14 }
        node { op_type: 'Constant' output: 'd' attribute { name: 'value_int' type: INT ref_attr_name: 'by' } } $(node Div 'p d' q)"
    model m.onnx "$(initializer a 6) $(declared output y int64 1) $(node F a y "domain: 'local'")" "opset_import { domain: 'local' version: 1 }"
    # The system's onnx.proto may lack the field of defaults, which is 11. Field 25 of a model is a function.
    protoc-c -I/usr/include --encode=onnx.FunctionProto onnx/onnx.proto <<<"$function" | python3 -c 'import sys
body = sys.stdin.buffer.read() + b"\x5a\x09\x0a\x02by\x18\x03\xa0\x01\x02"
assert len(body) < 128
sys.stdout.buffer.write(b"\xca\x01" + bytes([len(body)]) + body)' >>m.onnx
    run -0 rankle import m.onnx --out out
    run -0 --separate-stderr rankle run out/corpus/imported/onnx::Div/*.pb --json
    holds '.outputs[0].values == [2]' <<<"$output"
}
