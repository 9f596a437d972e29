#!/usr/bin/env bats
# What the commands print, and how they refuse bad input.

load campaign

# refuses TEXT COMMAND...: status 2, nothing on standard output, and one line that holds TEXT.
refuses() {
    run -2 --separate-stderr rankle "${@:2}"
    # shellcheck disable=SC2154
    [[ -z $output && $stderr == *"$1"* && $stderr != *$'\n'* ]]
}

write_case() {
    echo "{\"op\": \"${1:-aten::index_select}\", \"attrs\": {\"dim\": 0}, \"inputs\": [
        {\"dtype\": \"${2:-float32}\", \"shape\": [2], \"values\": ${3:-[0.5, 1.5]}},
        {\"dtype\": \"int64\", \"shape\": [3], \"fill\": ${4:-1}}]}" >case.json
}

@test "run gives outputs, or the rule that was broken" {
    write_case
    run -0 rankle run case.json --json
    holds '.status == "ok" and .outputs == [{"dtype": "float32", "shape": [3], "values": [1.5, 1.5, 1.5]}]' <<<"$output"
    write_case ATEN::Index_Select torch.float16 '[1, 2]' 2
    run -0 rankle run case.json --json
    holds '.status == "rejected" and .message == "index 2 is outside [0, 2)"' <<<"$output"
}

@test "run prints a result of 60 MB within 600 MB" {
    echo '{"op": "abs", "inputs": [{"dtype": "uint8", "shape": [60000000], "fill": 1}]}' >case.json
    local peak='import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024, file=sys.stderr)'
    local command=(python3 -c "$peak" "$RANKLE_BUILD/bin/rankle" run case.json --oracles none --timeout 60)
    [[ $("${command[@]}" 2>text) == *'[ 60000000 ]'*'--json has it all)' ]]
    [ "$("${command[@]}" --json 2>json | tr --complement --delete 1 | wc --bytes)" = 60000000 ]
    [ "$(cat text)" -lt 600000000 ]
    [ "$(cat json)" -lt 600000000 ]
}

@test "an honestly huge result is over budget" {
    echo '{"op": "constant_of_shape", "inputs": [{"dtype": "int64", "shape": [1], "values": [4000000000]}]}' >case.json
    run -2 --separate-stderr rankle run case.json --json
    holds '.status == "over-budget"' <<<"$output"
}

@test "a bad file is named, with the cause" {
    refuses "missing.json: No such file" run missing.json
    write_case && head -c 60 case.json >cut.json
    refuses "cut.json: line 1: malformed JSON" run cut.json
    write_case aten::index_selct
    refuses 'case.json: kernels has no operator "aten::index_selct"; did you mean aten::index_select?' run case.json
    write_case aten::index_select float33
    refuses 'case.json: input 0: dtype "float33" is unknown' run case.json
    write_case aten::index_select float32 '[1, 2, 3]'
    refuses "case.json: input 0: 3 values do not match shape [2]" run case.json
    truncate --size=257M huge.json
    refuses "huge.json: the file is above the limit" run huge.json
}

@test "bad options are refused before a folder is made" {
    refuses "did you mean index_select?" fuzz index_selct
    refuses "no engine" fuzz min --engine honggfuzz
    refuses "--time must be above 0" fuzz min --time 0
    refuses "--jobs is 0" fuzz min --jobs 0
    refuses "--shard is" fuzz --shard 0/2
    refuses "no oracle" fuzz min --oracles referee
    refuses "did you mean" fuzz min --target pytroch@system
    refuses "did you mean fuzz?" fuz
    [[ ! -e campaigns ]]
}

@test "with --json, standard output is one document" {
    run -0 --separate-stderr rankle fuzz MIN --runs 100 --json
    holds -s 'length == 1 and .[0].cases == 100 and .[0].findings == [] and .[0].out == "campaigns/kernels"' <<<"$output"
    run -0 --separate-stderr rankle ops --json
    holds --argjson all "$(described)" 'length == $all and all(.[]; .harness == "described" and .references[0] == "kernels") and any(.[]; .name == "min")' <<<"$output"
}

@test "a terminal gets a live table" {
    TERM=xterm run -0 script --quiet --return --command "rankle fuzz min --time 3" /dev/null
    [[ $output == *"cases/s"* && $output == *"operator"*"accepted"* && $output == *$'\033[J'* ]]
}

@test "oracles that can judge nothing are refused" {
    refuses "no result would be judged" fuzz min --runs 10 --oracles against
    refuses "--against would not be used" fuzz min --runs 10 --oracles reference --against kernels
    run -0 rankle fuzz min --runs 10 --oracles against,reference
}
