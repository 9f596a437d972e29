#!/usr/bin/env bats
# stats.json: the counts of exclusions, damage, and what a user adds.

bats_require_minimum_version 1.5.0
load ../holds

setup() {
    rankle="$RANKLE_BUILD/bin/rankle"
    cd "$BATS_TEST_TMPDIR" || return
}

# fuzz FOLDER SEED
fuzz() {
    "$rankle" fuzz arg_max --runs 600 --seed "$2" --out "$1"
}

# edit FOLDER FILTER
edit() {
    jq "$2" "$1/stats.json" >edited
    mv edited "$1/stats.json"
}

excluded() {
    jq .operators.arg_max.excluded.undefined "$1/stats.json"
}

@test "excluded cases are counted by row, counted on after resuming, and merged once" {
    fuzz a 1
    first=$(excluded a)
    [ "$first" -gt 0 ]
    fuzz a 2
    [ "$(excluded a)" -gt "$first" ]
    fuzz b 3
    "$rankle" merge a b --out both
    "$rankle" merge a b --out both
    [ "$(excluded both)" -eq $(($(excluded a) + $(excluded b))) ]
}

@test "members that a user added survive resuming and merging" {
    added='.mine = 1 | .operators.arg_max.mine = 2 | .campaigns[].mine = 3 | .campaigns[].operators.arg_max.mine = 4'
    kept='[.mine, .operators.arg_max.mine, (.campaigns[] | .mine, .operators.arg_max.mine)] == [1, 2, 3, 4]'
    fuzz a 1
    "$rankle" merge a --out both
    edit both "$added"
    fuzz a 2
    "$rankle" merge a --out both
    holds "$kept and .operators.arg_max.cases == 1200" both/stats.json
    edit a "$added"
    fuzz a 3
    holds "$kept and .operators.arg_max.cases == 1800" a/stats.json
}

@test "a damaged stats.json is left as it is, and its remedy works" {
    fuzz a 1
    for damage in '{"version": 1, "oper' '{"version": 1, "timeline": [], "campaigns": [1]}' \
        '{"version": 1, "timeline": [], "campaigns": {"x": 1}}'; do
        echo "$damage" >a/stats.json
        run -2 fuzz a 2
        [[ $output == *a/stats.json*"move it away"* ]]
        [ "$(cat a/stats.json)" = "$damage" ]
    done
    mv a/stats.json damaged
    fuzz a 2
    holds '.operators.arg_max.cases == 600' a/stats.json
}
