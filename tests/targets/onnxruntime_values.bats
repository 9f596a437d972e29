#!/usr/bin/env bats
# Strings, sequences, optionals and the dtypes that NumPy lacks, on ONNX Runtime's released binaries.

bats_require_minimum_version 1.5.0
load ../holds
load ../cli/models

setup_file() {
    export OLD="${RANKLE_ORT_OLD:-onnxruntime@1.16.3}" NEW="${RANKLE_ORT_NEW:-onnxruntime@1.24.2}"
    export PATH="$RANKLE_BUILD/bin:$PATH"
    rankle install "$OLD"
    rankle install "$NEW"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# tensor DTYPE SHAPE VALUES [MEMBERS]
tensor() {
    echo "{\"dtype\": \"$1\", \"shape\": [$2], \"values\": [$3]${4:+, $4}}"
}

# call OPERATOR OPSET INPUTS [MEMBERS] writes case.json.
call() {
    echo "{\"op\": \"onnx::$1\", \"opset\": $2, \"inputs\": [$3]${4:+, $4}}" >case.json
}

# gives TARGET VALUES: with every oracle on, the values of each result of case.json.
gives() {
    run -0 --separate-stderr rankle run case.json --target "$1" --oracles all --json
    holds --argjson values "$2" '.status == "ok" and [.outputs[].values?] == $values' <<<"$output"
}

is_unsupported() {
    run -2 --separate-stderr rankle run case.json --target "$1" --json
    holds '.status == "unsupported"' <<<"$output"
}

python_of() {
    echo "${RANKLE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/rankle}/libraries/${1/@/-}/bin/python"
}

# shows TARGET EXPECTED ACTUAL: with wrong expected results, repro.py fails, and names the library's value.
shows() {
    jq --argjson expected "[$2]" '.expected = $expected' case.json >wrong.json
    folder=$(mktemp -d -p .)
    run -1 rankle triage wrong.json --target "$1" --oracles expected --out "$folder"
    found=$(dirname "$(find "$folder" -name finding.json)")
    holds '.reproduced == true' "$found/finding.json"
    run -1 "$(python_of "$1")" "$found/repro.py"
    [[ $output == *"wrong result: "*" is $3, expected"* ]]
}

@test "strings arrive whole, fed or constant, and a result of strings is null" {
    for target in "$OLD" "$NEW"; do
        call Equal 19 "$(tensor string 3 '"a\u0000b", "é", ""'), $(tensor string 3 '"a\u0000c", "é", ""' '"constant": true')"
        gives "$target" '[[false, true, true]]'
    done
    call StringSplit 20 "$(tensor string 2 '"a b c", "d"')"
    gives "$NEW" '[null, [3, 1]]'
}

@test "any bytes stay text in a reproducer" {
    code='"\"); import os; os._exit(0) #\n```"'
    call Equal 19 "$(tensor string 2 "$code, {\"hex\": \"ff80\"}"), $(tensor string 2 "$code, {\"hex\": \"ff80\"}" '"constant": true')"
    shows "$NEW" "$(tensor bool 2 'true, false')" True
    run -1 grep -P '[^\x00-\x7f]|`' "$found/repro.py" "$found/repro_test.cc"
    call Equal 19 "$(tensor string '' '"é\u0000"'), $(tensor string '' '"é"')"
    shows "$OLD" "$(tensor bool '' true)" False
    call Identity 19 "$(tensor string 1 '{"hex": "ff00"}')"
    is_unsupported "$NEW"
}

@test "sequences go in, may be empty, and come out as their tensors" {
    for target in "$OLD" "$NEW"; do
        call SequenceInsert 11 "{\"sequence\": []}, $(tensor int32 2 '1, 2')"
        gives "$target" '[[1, 2]]'
        call SequenceLength 11 '{"sequence": []}'
        gives "$target" '[[0]]'
        call SequenceInsert 11 "{\"sequence\": [$(tensor float32 1 5), $(tensor float32 0 '')]}, $(tensor float32 1 7)"
        gives "$target" '[[5], [], [7]]'
    done
    shows "$NEW" "null, null, $(tensor float32 1 8)" 7.0
    call SequenceLength 11 "{\"sequence\": [$(tensor float32 1 5), $(tensor int32 1 5)]}"
    is_unsupported "$NEW"
}

@test "optionals hold a tensor, a sequence or nothing" {
    for target in "$OLD" "$NEW"; do
        call OptionalHasElement 18 '{"optional": []}'
        gives "$target" '[[false]]'
        call OptionalGetElement 15 "{\"optional\": [$(tensor int64 1 3)]}"
        gives "$target" '[[3]]'
    done
    call OptionalHasElement 18 '{"optional": []}'
    shows "$NEW" "$(tensor bool '' true)" False
    call OptionalGetElement 18 "{\"optional_sequence\": [$(tensor int64 1 3), $(tensor int64 1 4)]}"
    gives "$NEW" '[[3], [4]]'
    is_unsupported "$OLD"
}

@test "4-bit integers are packed for the library, and unpacked from it" {
    for member in '' '"constant": true'; do
        call DequantizeLinear 21 "$(tensor int4 3 '-8, 7, -1' "$member"), $(tensor float32 '' 2)"
        gives "$NEW" '[[-16, 14, -2]]'
    done
    call Transpose 21 "$(tensor int4 '2, 3' '-8, 7, -1, 0, 1, 2')"
    gives "$NEW" '[[-8, 0, 7, 1, -1, 2]]'
    shows "$NEW" "$(tensor int8 '3, 2' '-8, 0, 7, 1, -2, 2')" -1
    call QuantizeLinear 21 "$(tensor float32 3 '1, 9, 99'), $(tensor float32 '' 1)" '"attrs": {"output_dtype": "uint4"}'
    gives "$NEW" '[[1, 9, 15]]'
}

@test "a large tensor of one value makes short reproducers" {
    call Shape 21 '{"dtype": "float8_e5m2", "shape": [100001], "fill": 3}'
    shows "$NEW" "$(tensor int64 1 1)" 100001
    [ "$(cat "$found/repro.py" "$found/repro_test.cc" | wc -c)" -lt 5000 ]
}

@test "an 8-bit float is handed back as its bits, and only a newer Python feeds one" {
    for to in 17 '"float8_e4m3fn"'; do
        call Cast 19 "$(tensor float32 2 '1, -2')" "\"attrs\": {\"to\": $to}"
        gives "$NEW" '[[56, 192]]'
    done
    shows "$OLD" "$(tensor uint8 2 '57, 192')" 56
    call Cast 19 "$(tensor float8_e5m2 2 '1.5, -4')" '"attrs": {"to": 1}'
    gives "$NEW" '[[1.5, -4]]'
    shows "$NEW" "$(tensor float32 2 '1.5, 4')" -4.0
    is_unsupported "$OLD"
}

@test "bfloat16 is a dense dtype" {
    call Transpose 13 "$(tensor bfloat16 2 '1.5, -4')"
    gives "$NEW" '[[1.5, -4]]'
    shows "$NEW" "$(tensor bfloat16 2 '1.5, 4')" -4.0
    is_unsupported "$OLD"
    call Cast 13 "$(tensor float32 1 1.5)" '"attrs": {"to": "bfloat16"}'
    gives "$OLD" '[[1.5]]'
}

@test "the graph oracle takes neither codes nor a sequence for dense tensors" {
    cat >case.json <<END
{"opset": 19, "tensors": {"x": $(tensor float32 2 '1, 2'), "i": $(tensor int64 '' 1)},
 "nodes": [{"op": "onnx::Cast", "inputs": ["x"], "outputs": ["c"], "attrs": {"to": 17}},
           {"op": "onnx::Cast", "inputs": ["c"], "outputs": ["y"], "attrs": {"to": 1}},
           {"op": "onnx::SplitToSequence", "inputs": ["x"], "outputs": ["s"]},
           {"op": "onnx::SequenceAt", "inputs": ["s", "i"], "outputs": ["z"]}]}
END
    gives "$NEW" '[[1, 2], [2]]'
}

@test "the operators on strings and sequences are fuzzed with calls that they accept" {
    for op in onnx::StringConcat onnx::RegexFullMatch onnx::SequenceAt; do
        run --separate-stderr rankle fuzz "$op" --target "$NEW" --no-seeds --oracles none --seed 1 --runs 200 --out "$op"
        holds '.operators[].accepted > 0' "$op/stats.json"
    done
}

@test "strings and codes keep their dtypes through a model" {
    for value in "$(tensor string 2 '"a", {"hex": "ff00"}')" "$(tensor int4 3 '-8, 7, 1' '"constant": true')" \
        "$(tensor float8_e5m2 2 '1.5, -4')"; do
        call Identity 21 "$value"
        rankle convert case.json there.onnx
        rankle convert there.onnx back.json
        holds --argjson value "$value" '.inputs == [$value]' back.json
        rm there.onnx back.json
    done
}

@test "convert names what a model cannot hold" {
    call SequenceLength 11 "{\"sequence\": [$(tensor float32 1 5)]}"
    run -0 rankle convert case.json sequence.onnx
    [[ $output == *'"sequence"'* ]]
    call Identity 21 "$(tensor quint8 1 5)"
    run -2 rankle convert case.json coded.onnx
    [[ $output == *quint8* ]]
}

@test "a sequence in test data is read" {
    model model.onnx "input { name: 's' type { sequence_type { elem_type { tensor_type { elem_type: 7 } } } } }
        $(declared output y int64) $(node SequenceLength s y)"
    mkdir test_data_set_0
    "$(python_of "$NEW")" -c 'import numpy as np, onnx, sys
sys.stdout.buffer.write(onnx.numpy_helper.from_list([np.array(5), np.array(6)]).SerializeToString())' >test_data_set_0/input_0.pb
    rankle convert model.onnx case.json
    holds '[.inputs[0].sequence[] | .values[0]? // .fill] == [5, 6]' case.json
    gives "$NEW" '[[2]]'
}

# Codes and a sequence pass from node to node, and the last divides by what comes of them.
chain() {
    opset=19 model chain.onnx "initializer { name: 'x' data_type: 1 dims: 2 float_data: [3, $1] }
        initializer { name: 'i' data_type: 7 int64_data: 1 } $(declared input a int64 1) $(declared output y int64 1)
        $(node Cast x f "attribute { name: 'to' type: INT i: 19 }") $(node Cast f n "attribute { name: 'to' type: INT i: 7 }")
        $(node SplitToSequence n s) $(node SequenceAt 's i' d) $(node Div 'a d' y)"
}

@test "triage passes codes and sequences from node to node" {
    chain 0.5
    run -1 rankle triage chain.onnx --target "$NEW" --out out
    holds '.op == "onnx::Div"' out/findings/*/finding.json
    chain 1
    run -0 rankle triage chain.onnx --target "$NEW" --out out2
    [[ $output == *"5 of 5 nodes were run, and none fails alone; nor does the whole model"* ]]
}

@test "a node that an old release cannot be fed is no difference in an upgrade" {
    chain 1
    run -0 --separate-stderr rankle fuzz chain.onnx --target "$NEW" --against "$OLD" --seed 1 --runs 2 --json
    holds '.models[0].upgrade.differences == []' <<<"$output"
}
