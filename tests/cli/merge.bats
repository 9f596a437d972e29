#!/usr/bin/env bats
# rankle merge, on campaigns that found injected faults.
# shellcheck disable=SC2154 # findings.bash and `run` set the variables

load findings

# fuzzed DIR SEED
fuzzed() {
    run rankle fuzz index_select --target "$(plugin "$overrun")" --runs 300 --seed "$2" --out "$1"
    [ "$status" -le 1 ]
    found "$overrun" "$1"
}

total() {
    jq -s "map($1) | add" "${@:2}"
}

@test "any order, grouping or repetition gives the same folder, with nothing counted twice" {
    fuzzed a 1
    fuzzed b 2
    found max-lost-nan c
    run -0 rankle verify b
    before=$(fingerprint a)
    rankle merge a b c --out abc
    rankle merge c b --out cb
    rankle merge cb a b --out other
    rankle merge other abc a --out other
    diff -r -x id -x .place abc other
    [ "$(fingerprint a)" = "$before" ]

    # Two lists that are empty would be equal too.
    holds -s 'length == 2 and all(.count > 0)' abc/findings/*/finding.json
    holds -s 'any(.conditions | length > 0)' abc/conditions/*/*
    [ -n "$(find abc/corpus -type f)" ]
    diff <(jq .signature abc/findings/*/finding.json | sort) <(jq .signature {a,b,c}/findings/*/finding.json | sort -u)
    [ "$(total .count abc/findings/*/finding.json)" = "$(total .count {a,b,c}/findings/*/finding.json)" ]
    [ "$(total .operators.index_select.cases abc/stats.json)" = "$(total .operators.index_select.cases {a,b}/stats.json)" ]
    [ "$(total .operators.index_select.cases abc/stats.json)" -gt 0 ]
    diff <(cd abc && find corpus -type f | sort) <(find {a,b}/corpus -type f | cut -c3- | sort -u)
    diff <(jq -c '.conditions[]' abc/conditions/*/* | sort) <(jq -c '.conditions[]' {a,b,c}/conditions/*/* | sort -u)
    grep -q '^- kernels: rejects' abc/findings/invalid-access*/issue.md
}

@test "a campaign that has gone on replaces its earlier counts" {
    found "$overrun" a
    rankle merge a --out all
    found "$overrun" a
    rankle merge a --out all
    holds '.count == 2' all/findings/*/finding.json
}

@test "a copy of a campaign that goes on by itself is counted beside the original" {
    found "$overrun" a
    cp -r a b
    found "$overrun" a
    found "$overrun" b
    rankle merge a b --out all
    holds '.count == 3' all/findings/*/finding.json
}

@test "a copy that was reproduced wins" {
    found "$overrun" a
    found "$overrun" b
    for loser in a b; do
        cp -r "$loser" "un$loser"
        sed -i 's/"reproduced": true/"reproduced": false/' "un$loser"/findings/*/finding.json
    done
    rankle merge una --out first
    rankle merge b --out first
    rankle merge a unb --out second
    holds -s 'map([.reproduced, .count]) == [[true, 2], [true, 2]]' {first,second}/findings/*/finding.json
}

@test "corrupt files are named and left where they are, and the rest is merged" {
    found "$overrun" a
    mkdir -p a/findings/broken a/corpus/kernels/min a/conditions/kernels
    echo junk | tee a/findings/broken/finding.json a/corpus/kernels/min/1.pb a/conditions/kernels/min.json a/stats.json
    before=$(fingerprint a)
    run -2 rankle merge a --out all
    [[ $output == *stats.json*broken/finding.json*min.json*1.pb* ]]
    holds -s 'length == 1' all/findings/*/finding.json
    [ "$(fingerprint a)" = "$before" ]
}

@test "a finding of the output that cannot be read is not written over" {
    found "$overrun" a
    rankle merge a --out all
    sed -i 's/"version": 1/"version": 2/' all/findings/*/finding.json
    echo 'My own note.' | tee -a all/findings/*/issue.md
    before=$(fingerprint all/findings)
    run -2 rankle merge a --out all
    [[ $output == *"not a finding of version 1"* ]]
    [ "$(fingerprint all/findings)" = "$before" ]
}

@test "a folder that is no campaign, or an output in use, is refused" {
    found "$overrun" a
    run -2 rankle merge a
    run -2 rankle merge a missing --out all
    run -2 rankle merge . --out all
    [ ! -e all ]
    mkdir all
    run -2 python3 -c 'import fcntl, subprocess, sys
lock = open("all/.lock", "w")
fcntl.lockf(lock, fcntl.LOCK_EX)
sys.exit(subprocess.call(sys.argv[1:]))' "$RANKLE_BUILD/bin/rankle" merge a --out all
    [[ $output == *"in use"* ]]
}
