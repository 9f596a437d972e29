#!/usr/bin/env bats
# The PyTorch adapter, on the oldest and the newest tested release.

bats_require_minimum_version 1.5.0
load ../holds

setup() {
    rankle="$RANKLE_BUILD/bin/rankle"
    cd "$BATS_TEST_TMPDIR" || return
    matrix='{"dtype": "float32", "shape": [2, 3], "values": [1, 2, 3, 6, 5, 4]}'
}

# tensor DTYPE SHAPE VALUES
tensor() {
    echo "{\"dtype\": \"$1\", \"shape\": [$2], \"values\": [$3]}"
}

# write_case OP INPUTS ATTRS [MORE]
write_case() {
    echo "{\"op\": \"aten::$1\", \"inputs\": [$2], \"attrs\": {$3}${4:+, $4}}" >case.json
}

# run_holds TARGET FILTER
run_holds() {
    "$rankle" run case.json --target "$1" --json | holds "$2"
}

# gives OP INPUTS ATTRS VALUES, with a list of values for each output
gives() {
    write_case "$1" "$2" "$3"
    for target in pytorch@system pytorch@2.14.1; do
        run_holds "$target" ".status == \"ok\" and [.outputs[] | .values] == [$4]"
    done
}

# ends OP INPUTS ATTRS STATUS
ends() {
    write_case "$1" "$2" "$3"
    for target in pytorch@system pytorch@2.14.1; do
        run_holds "$target" ".status == \"$4\""
    done
}

@test "scalars, lists, strings, dtypes and defaults arrive" {
    gives add.Tensor "$matrix, $matrix" '"alpha": 0.5' '[1.5, 3, 4.5, 9, 7.5, 6]'
    gives sum.dim_IntList "$matrix" '"dim": 1' '[6, 15]'
    gives sum.dim_IntList "$matrix" '"dim": null' '[21]'
    gives div.Scalar_mode "$matrix" '"other": -4, "rounding_mode": "floor"' '[-1, -1, -1, -2, -2, -1]'
    gives full "" '"size": [2], "fill_value": 2.5, "dtype": "int8", "layout": "strided"' '[2, 2]'
    gives clone "$matrix" '"memory_format": "contiguous_format"' '[1, 2, 3, 6, 5, 4]'
    gives upsample_nearest1d.vec "$(tensor float32 "1, 1, 2" "1, 2")" '"scale_factors": [2.0]' '[1, 1, 2, 2]'
}

@test "an enumeration may be given by its number" {
    gives to.dtype "$(tensor float32 2 "1.5, -2.5")" '"dtype": 4' '[1, -2]'
    gives clone "$(tensor float32 2 "1, 2")" '"memory_format": 0' '[1, 2]'
    ends clone "$matrix" '"memory_format": 2' rejected
}

@test "tensor lists, None and omitted inputs arrive" {
    gives cat "[$matrix, $(tensor float32 "2, 1" "0, 9")]" '"dim": 1' '[1, 2, 3, 0, 6, 5, 4, 9]'
    gives index.Tensor "$matrix, [null, $(tensor int64 1 2)]" "" '[3, 4]'
    gives clamp.Tensor "$matrix, null, $(tensor float32 "" 2)" "" '[1, 2, 2, 2, 2, 2]'
    gives clamp.Tensor "$matrix, $(tensor float32 "" 5)" "" '[5, 5, 5, 6, 5, 5]'
}

@test "strides and the offset arrive" {
    view='{"dtype": "int32", "shape": [2, 2], "values": [1, 2, 3, 4], "strides": [1, 3], "offset": 2}'
    gives neg "$view" "" '[-1, -2, -3, -4]'
    gives stride.int "$view" '"dim": 1' '[3]'
}

@test "out= tensors grow, and written arguments are results" {
    gives max.dim_max "$matrix, $(tensor float32 1 0), $(tensor int64 0 "")" '"dim": 1' '[3, 6], [2, 0]'
    gives neg_ "$(tensor int16 2 "1, 2")" "" '[-1, -2]'
    gives _foreach_add_.ScalarList "[$(tensor float32 1 1), $(tensor float32 1 2)]" '"scalars": [10, 20]' '[11], [22]'
}

@test "lists are flattened, lazy views resolved, and sparse results null" {
    gives unbind.int "$matrix" "" '[1, 2, 3], [6, 5, 4]'
    gives _neg_view "$(tensor float32 2 "1, 2")" "" '[-1, -2]'
    gives equal "$matrix, $matrix" "" '[true]'
    gives to_sparse "$matrix" "" null
}

@test "random operators start from one seed" {
    write_case rand "" '"size": [1]'
    run_holds pytorch@2.14.1 '.outputs[0].values[0] - 0.4963 | fabs < 0.0001'
}

@test "refusals are told apart" {
    ends mm "$matrix, $matrix" "" rejected
    ends _softmax "$(tensor int32 1 1)" '"dim": 0, "half_to_float": false' unsupported
    ends zeros "" '"size": [1000000, 1000000]' over-budget
    ends expand "$(tensor float32 1 1)" '"size": [1000000, 1000000]' over-budget
}

@test "a call that Python could not make is unsupported" {
    ends mm "$matrix" "" unsupported
    ends neg "$matrix, $matrix" "" unsupported
    ends neg "$matrix" '"dim": 0' unsupported
    ends cat "[$matrix, null]" "" unsupported
    ends unsqueeze "$matrix" '"dim": 0.5' unsupported
    write_case clone "$(tensor uint16 1 1)" ""
    run_holds pytorch@system '.status == "unsupported"'
    run_holds pytorch@2.14.1 '.status == "ok"'
}

@test "over a thousand operators are listed, and files are out of reach" {
    "$rankle" ops --target pytorch@2.14.1 --json | holds 'length > 1000 and any(.name == "aten::add.Tensor")'
    ends from_file "" '"filename": "case.json", "size": 1' unsupported
}

@test "index_select of a 0-d tensor overruns on 1.13, and is rejected on 2.14" {
    write_case index_select "$(tensor float64 "" 3), $(tensor int64 3 "0, 0, 0")" '"dim": 0'
    run_holds pytorch@system '.kind == "out-of-bounds"'
    run_holds pytorch@2.14.1 '.status == "rejected"'
}

@test "a reproducer shows a wrong result by itself" {
    # The expected values are wrong on purpose.
    write_case neg "$(tensor int32 2 "1, 2")" "" "\"expected\": [$(tensor int32 2 "-1, 7")]"
    run -1 "$rankle" triage case.json --target pytorch@system --out out
    run -1 /usr/bin/python3 out/findings/*/repro.py
    [[ $output == *"wrong result"* ]]
    grep -Fx "result = torch.neg(self)" out/findings/*/repro.py
}

@test "an overrun's issue has no local path, and its command shows the fault with no Rankle" {
    write_case index_select "$(tensor float64 "" 3), $(tensor int64 3 "0, 0, 0")" '"dim": 0'
    run -1 "$rankle" triage case.json --target pytorch@system --out out
    cd out/findings/*
    grep -F "torch.index_select(self, dim=0, index=index)" repro.py
    run -1 grep -E '(^|[ "(=])(~|/[a-z]+)/|librankle' issue.md
    local command
    command=$(sed -n '/^```sh/{n;s| *python | /usr/bin/python3 |p}' issue.md)
    run -139 env -i PATH=/usr/bin:/bin sh -c "ulimit -c 0; $command; exit"
}

@test "a backward operator is compared on what its forward call gives, and on nothing else" {
    local gradient data
    gradient=$(tensor float32 1,1,2 5,7) data=$(tensor float32 1,2,2 1,4,3,2)
    for row in '2,1 true' '0,1 false'; do
        write_case adaptive_max_pool2d_backward "$gradient, $data, $(tensor int64 1,1,2 "${row% *}")" ''
        run_holds pytorch@2.14.1 ".status == \"ok\" and .compared == ${row#* }"
    done
    run "$rankle" fuzz aten::max_pool2d_with_indices_backward aten::upsample_nearest2d_backward aten::tanh_backward \
        --target pytorch@2.14.1 --runs 1500 --seed 1 --oracles poison --stop-after 100 --out out
    holds '.operators | length == 3 and all(.[]; .compared > 0)' out/stats.json
}
