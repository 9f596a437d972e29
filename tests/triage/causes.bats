#!/usr/bin/env bats
# Triggers, titles and causes, on the faults that several.c injects.
# shellcheck disable=SC2154 # findings.bash sets the variables

load ../cli/findings

target=$RANKLE_BUILD/tests/several/plugin.so

# call FILE OP TENSOR...: a TENSOR has the members that differ from those of a float32 scalar 2.
call() {
    jq -n --arg op "$2" '{op: "onnx::\($op)", opset: 16,
        inputs: $ARGS.positional | map({dtype: "float32", shape: [], fill: 2} + .)}' --jsonargs "${@:3}" >"$1.json"
}

# triage DIR NAME...
triage() {
    local names=("${@:2}")
    run -1 rankle triage "${names[@]/%/.json}" --target "$target" --out "$1"
}

# all DIR FILTER
all() {
    holds --slurp "$2" "$1"/findings/*/finding.json
}

@test "a case that breaks many rules ends one change from a call that works" {
    call scalars GridSample '{}' '{}'
    triage out scalars
    all out '.[0] | .title == "GridSample aborts when X has rank 0 (expected 4)" and .cause_class == "rank"
        and .trigger == "X has rank 0 (expected 4)" and .priority == 4'
    holds --slurp '.[0].inputs[0].shape == [] and .[0].inputs[1] == .[1].inputs[1]' out/findings/*/{case,passing}.json
    run -0 rankle run out/findings/*/passing.json --target "$target"
    [[ $output == ok* ]]
}

@test "an index out of range is the trigger, and not the size that would make room for it" {
    call far Gather '{"shape": [2, 3]}' '{"dtype": "int64", "shape": [1], "fill": 7}'
    triage out far
    all out '.[0].trigger == "indices holds an index out of range (1)"'
}

@test "a list among the attributes may be what is too short" {
    echo '{"op": "several::weigh", "inputs": [{"dtype": "float32", "shape": [2, 9], "fill": 1}],
           "attrs": {"weights": [1.5, 2.5]}}' >wide.json
    triage out wide
    all out '.[0].trigger | . == "weights is shorter than axis 1 of X"'
}

# blames FAULT ROWS X_SHAPE TABLE_SHAPE PATTERN
blames() {
    jq -n --arg fault "$1" --argjson x "$3" --argjson table "$4" '{op: "several::unchecked", attrs: {$fault, rows: '"$2"'},
        inputs: [$x, $table] | map({dtype: "float32", shape: ., fill: 2})}' >"$1.json"
    triage "$1" "$1"
    holds --slurp --arg pattern "$5" 'any(.trigger | test($pattern))' "$1"/findings/*/finding.json
}

@test "a tensor that is too small for two other arguments together is the trigger" {
    blames product 3 '[2, 5]' '[4]' '^table has too few elements'
}

@test "a size may have to be a multiple of a number, or of an attribute" {
    blames tail 1 '[2, 13]' '[4]' '^the size of X on axis 1 is not a multiple of 8'
    blames groups 5 '[2, 13]' '[4]' '^the size of X on axis 1 is not a multiple of rows \([2-5]\)'
}

@test "an attribute that does not fit 32 bits is the trigger" {
    blames narrowed 4294967296 '[2, 3]' '[4]' '^rows is 4294967296'
}

@test "a null pointer points to an omitted input, and not to the setting that needs it" {
    blames biased 3 '[2, 3]' '[4]' '^bias is omitted'
}

@test "of several empty tensors, only the one that matters is named" {
    blames table 1 '[0, 3]' '[0]' '^table is empty'
}

@test "a failed check that names an argument is the trigger where no variant blames that argument" {
    blames checked 1 '[2, 3]' '[4]' '^the check table->dtype == RK_BOOL fails'
}

@test "two crashes in one function are two findings, in any order, and merge as two" {
    call empty Neg '{"shape": [3, 0]}'
    call deep Neg '{"shape": [2, 3, 2, 2, 3]}'
    call deeper Neg '{"shape": [1, 1, 1, 1, 1, 4]}'
    triage one empty deep deeper empty
    triage other deep empty
    for folder in one other; do
        all $folder 'length == 2 and (map(.signature) | unique | length == 1) and (map(.cause) | unique | length == 2)
            and any(.trigger | test("is empty")) and any(.trigger | test("has rank 4"))'
    done
    all one 'all(.count == 2 and .priority == 1 and .priority_reason == "an invalid write on valid input")'
    run -0 rankle merge one other --out both
    run -0 rankle merge other one --out swapped
    run -0 rankle merge one --out both
    all both 'length == 2 and all(.count == 3)'
    diff <(ls both/findings) <(ls swapped/findings)
}

@test "three wrong results of one signature are three findings, and more cases add none" {
    call long Abs '{"shape": [40]}'
    call tiny Abs '{"shape": [3], "fill": 1e-9}'
    call strided Abs '{"shape": [3], "strides": [2]}'
    call wide Abs '{"shape": [7, 5], "fill": -3}'
    call tinier Abs '{"fill": -1e-20}'
    call transposed Abs '{"shape": [2, 3], "strides": [1, 2]}'
    triage out long tiny strided wide tinier transposed
    all out 'length == 3 and all(.count == 2) and (map(.signature) | unique | length == 1)
        and (map(.cause) | unique | length == 3) and any(.trigger | test("more than 8 elements"))
        and any(.trigger | test("not contiguous"))'
}

@test "fuzzing finds the faults that hide behind one signature" {
    run -1 rankle fuzz neg abs --target "$target" --no-seeds --seed 1 --runs 6000 --out out
    all out 'map(select(.op == "onnx::Neg")) | length == 2'
    all out 'map(select(.signature == "onnx::Abs reference float value") | .trigger)
        | any(test("not contiguous")) and any(test("more than|longer than"))'
}

@test "one fault in two functions is one cause with two titles, and the summary shows it once" {
    call narrow Exp '{"shape": [0]}'
    call wide Exp '{"shape": [0], "dtype": "float64"}'
    triage one narrow wide
    triage narrow narrow
    triage wide wide
    run -0 rankle merge narrow wide --out merged
    for folder in one merged; do
        all $folder 'length == 2 and (map(.cause) | unique | length == 1) and (map(.title) | unique | length == 2)'
    done
    run -1 rankle fuzz exp --target "$target" --no-seeds --seed 1 --runs 10 --out one
    [[ $output == *"2 findings, 0 new, with 1 cause:"*"Exp dereferences a null pointer when input 0 is empty"* ]]
    [[ $output == *"priority 1: an invalid write on valid input; 1 more finding has this cause"* ]]
}

@test "the summary shows the first ten causes, and counts the rest" {
    call empty Neg '{"shape": [0]}'
    triage out empty
    first=$(echo out/findings/*)
    for number in {10..21}; do
        cp -r "$first" "out/findings/copy-$number"
        jq --arg n "$number" '.signature = $n | .cause = $n | .family = $n | .title = "Copy \($n)" | .sites = []
            | .input = "invalid"' "$first/finding.json" >"out/findings/copy-$number/finding.json"
    done
    run -1 rankle fuzz grid_sample --target "$target" --no-seeds --seed 1 --runs 1 --out out
    [[ $output == *"13 causes. The first 10:"*"Neg dereferences"*"Copy 18"*"1 at 1, 0 at 2, 12 at 3"* ]]
    [[ $output != *"Copy 19"* ]]
}

@test "a finding of an earlier release keeps its ID and its files, and gains the new members" {
    frozen=$BATS_TEST_DIRNAME/../frozen/campaign-1
    cp -r "$frozen" out
    found "$overrun" out
    diff <(ls "$frozen/findings") <(ls out/findings)
    diff "$frozen"/findings/*/case.json out/findings/*/case.json
    all out '.[0] | (.title | startswith("index_select writes out of bounds when ")) and (.trigger | test("rank 0"))
        and .priority == 3 and .cause and .input == "invalid"'
}
