#!/usr/bin/env bats
# The check that the other tests rest on.

load findings

@test "holds passes on what is true of every document" {
    echo '{"a": 1}' >one.json
    echo '{"a": 2}' >two.json
    holds '.a > 0' one.json two.json
    holds --argjson sum 3 -s 'map(.a) | add == $sum' one.json two.json
    holds --arg word yes '.[] == $word' <<<'["yes", "yes"]'
}

@test "holds fails on nothing, and on a falsehood in any place" {
    echo '{"a": 1}' >one.json
    echo '{"a": 2}' >two.json
    touch empty.json
    run -1 holds true <<<''
    run -1 holds -s 'all(.a)' empty.json
    run -1 holds .a empty.json one.json
    run -1 holds .a absent/*.json one.json
    run -1 holds '.a == 2' one.json two.json
    run -1 holds '.[] == 2' <<<'[1, 2]'
    run -1 holds '.[] == 2' <<<'[]'
    run -1 holds '.a[0]' one.json
    run -1 holds true <<<'no JSON'
}
