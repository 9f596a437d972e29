#!/usr/bin/env bats
# Suppression files, on the faults that injected.c injects.
# shellcheck disable=SC2154 # `run` sets the variables

load ../cli/findings
load injected

@test "a suppression skips its cases, and leaves the rest to be found" {
    cat >known.ini <<'END'
[shallow]
target = injected
versions = 0.9, 1.2.*
operator = onnx::Relu
condition = rank(0) != 3 or omitted(0) == true
link = https://example.org/1
END
    run -1 fuzz --runs 2000 --suppressions known.ini --oracles none
    holds '.operators.relu.skipped > 500' out/stats.json
    holds --slurp 'map(select(.suppressed | not).signature) | length == 1 and (.[0] | test("!= 5"))' out/findings/*/finding.json
}

@test "a suppression marks findings of its own target and versions, for as long as it is given" {
    write_case Relu 4
    printf '[known]\nversions = 1.2.3\nsignature = failed check in *rank == 3\n' >known.ini
    run -0 triage --suppressions known.ini
    holds '.suppressed' out/findings/*/finding.json
    for other in 's/1.2.3/1.2.4/' '1a target = other.so' '1a target = Torch' '1a operator = min'; do
        sed "$other" known.ini >other.ini
        run -1 triage --suppressions other.ini
        holds '.suppressed == false' out/findings/*/finding.json
    done
}

@test "a suppression file may be saved by a Windows editor" {
    write_case Relu 4
    printf '\xef\xbb\xbf[known]\r\nsignature = failed check in *rank == 3 \r\n' >known.ini
    run -0 triage --suppressions known.ini
    holds '.suppressed' out/findings/*/finding.json
}

@test "a suppression's names may be in any letter case" {
    write_case Relu 4
    for operator in RELU ONNX::relu; do
        printf '# Known\r[known]\rTarget = Injected\rOPERATOR = %s\rsignature = *\r' $operator >known.ini
        run -0 triage --suppressions known.ini
    done
}

@test "a bad suppression file gets one line that gives the place" {
    write_case Relu 4
    while IFS='|' read -r text words; do
        printf '%b' "$text" >bad.ini
        run -2 triage --suppressions bad.ini
        [ "${#lines[@]}" -eq 1 ]
        [[ $output == *bad.ini*"$words"* ]]
    done <<'END'
[a]\noperator = relu\ncondition = rank(0) = 2\n|[a]: condition, column 9
[a]\nsignatur = x\n|[a]: signatur is none of
[a]\nlink = x\n|[a]: it needs a condition or a signature
[a]\ncondition = inputs > 0\n|[a]: a condition needs an operator
[a]\nsignature = x\n[a]\nsignature = y\n|[a]: two entries
[a]\ntarget = pytorch@system\nsignature = x\n|[a]: target is
[a]\nsignature = "x"\n|[a]: signature is in quotes
[a]\nsignature = x  # seen\n|[a]: signature has a comment
[a]\ntarget =\xc2\xa0pytorch\nsignature = x\n|[a]: target has a character that is not ASCII
[a]\ntarget = injectd\nsignature = *\n|[a]: there is no target "injectd"; did you mean injected?
[a]\ntarget = pytroch\nsignature = *\n|did you mean pytorch?
[a]\ntarget = mylib\nsignature = *\n|write mylib.so
[a]\noperator = onnx::Rleu\nsignature = *\n|did you mean onnx::Relu?
[a]\ntarget = injected\noperator = rlu*\nsignature = *\n|did you mean relu?
[a]\nversions = 1.2\nsignature = *\n|did you mean 1.2.*?
[a]\nversions = >= 1.2\nsignature = *\n|versions takes no ranges
[a]\nversions = system\nsignature = *\n|such as 1.2.3
[a]\nnonsense\n|nonsense
END
}

@test "one file serves several targets" {
    write_case Relu 4
    printf '[%s]\ntarget = %s\noperator = %s\nversions = %s\nsignature = *\n' a tf tf::Zeta 1.2 b mylib.so mine '*' \
        c injected.so relu v1.2.3 >known.ini
    run -0 --separate-stderr triage --suppressions known.ini
    [[ $output == *suppressed* && -z $stderr ]]
}

@test "a misspelt attribute or word in a condition is refused" {
    write_case Relu 4
    given() {
        printf '[a]\noperator = pad\ncondition = %s\n' "$1" >known.ini
        rankle triage case.json --out out --suppressions known.ini
    }
    run -0 --separate-stderr given 'word(mode) == "reflect" and dtype(0) == float16'
    [ -z "$stderr" ]
    run -2 given 'word(mdoe) == "reflect"'
    [[ $output == *'pad has no "mdoe"; did you mean mode?' ]]
    run -2 given 'word(mode) == "reflct"'
    [[ $output == *'did you mean reflect?' ]]
    run -0 given 'dim(0, somewhere) > 1'
    [[ $output == *'[a]: condition: no case that Rankle draws for pad has "somewhere"'* ]]
}

@test "a signature that matches nothing is named when a finding counts" {
    write_case Relu 4
    printf '[a]\nsignature = failed chek in *\n' >known.ini
    run -1 triage --suppressions known.ini
    [[ $output == *'known.ini: [a]: no finding has the signature "failed chek in *"'* ]]
    printf '[b]\nsignature = failed check in *\n' >>known.ini
    run -0 triage --suppressions known.ini
    [[ $output != *'no finding has'* ]]
}
