#!/usr/bin/env bats
# Status 0 means tested and clean. Every fault is injected.
# shellcheck disable=SC2154 # `start` sets $started

load campaign
load toy

@test "a run that ends before its first case is no all-clear" {
    run -2 rankle fuzz --time 0.001
    [[ $output == *"before its first case"* && $output != *"No findings"* ]]
    run -2 --separate-stderr rankle fuzz min --time 0.001 --json
    holds '.not_reached == ["min"] and (.untested | length) == 1' <<<"$output"
}

@test "an adapter that refuses every case is no all-clear" {
    sed 's/^static rk_status .*(rk_call \*call) {$/& return RK_UNSUPPORTED;/' \
        "$RANKLE_BUILD/share/rankle/examples/toy/adapter.c" >refusing.c
    ADAPTER=refusing.c toy
    run -2 fuzz_toy --runs 200
    [[ $output == *"accepted no case"* ]]
}

@test "an operator that was not tested fails the run if it was named, and is pointed out if not" {
    sed 's/^static rk_status relu(rk_call \*call) {$/& return RK_UNSUPPORTED;/' \
        "$RANKLE_BUILD/share/rankle/examples/toy/adapter.c" >refusing.c
    ADAPTER=refusing.c toy
    run -2 fuzz_toy relu matmul --runs 500
    [[ $output == *"relu: the library accepted none of its 500 cases"* ]]
    run -0 fuzz_toy --runs 500
    [[ $output == *"1 operator with no case accepted: relu."*"No findings in the operators that were tested"* ]]
}

@test "a second target that gives no result is no all-clear" {
    sed 's/^static rk_status relu(rk_call \*call) {$/& return RK_UNSUPPORTED;/' \
        "$RANKLE_BUILD/share/rankle/examples/toy/adapter.c" >refusing.c
    ADAPTER=refusing.c toy
    relu_case 2 >case.json
    for command in 'fuzz relu --runs 100' 'run case.json' 'triage case.json'; do
        # shellcheck disable=SC2086
        run -2 rankle $command --against ./toy.so
        [[ $output == *"second target"* ]]
    done
    run -0 rankle fuzz matmul --runs 500 --against ./toy.so --out out
    holds '.operators.matmul | .against > 0 and .references.kernels > 0 and .floating > 0' out/stats.json
}

@test "each operator that hangs is reported, however short the run, and until then there is no all-clear" {
    toy 'for (volatile size_t size = count; size % 4 == 3;);' 'for (volatile size_t size = columns; size % 4 == 3;);'
    start rankle fuzz relu softmax --target ./toy.so --seed 1 --out out --time 100 --fail-on none
    await exists 'out/.work/toy/slow/relu/*.pb'
    await exists 'out/.work/toy/slow/softmax/*.pb'
    local code=0
    kill -TERM "$started"
    wait "$started" || code=$?
    ((code == 2))
    grep 'a slow case may hang' started.err
    run -1 fuzz_toy --time 0.001 --timeout 1
    [[ $output == *"checking slow cases for hangs"* ]]
    run -1 fuzz_toy matmul --runs 500 --timeout 1
    holds -s 'map(.signature) | sort == ["hang in onnx::Relu", "hang in onnx::Softmax"]' out/findings/*/finding.json
    [[ ! -e out/.work ]]
}

@test "a failure that does not come back in a replay is no all-clear" {
    toy 'static int calls; if (++calls == 300) abort();'
    run -2 fuzz_toy relu --runs 2000
    [[ $output == *"relu: a case failed while fuzzing"* ]]
    exists 'out/unconfirmed/relu/*.pb'
    toy 'if (count == 3) exit(3);'
    run -2 fuzz_toy relu --runs 2000
    [[ $output == *"chose to exit"* ]]
}

@test "a Case in the corpus is run whatever its size, and compared with what it expects" {
    toy 'if (count == 30000) abort();'
    mkdir -p out/corpus/toy/relu
    jq -n '{op: "RELU", inputs: [{dtype: "float32", shape: [30000], values: [range(30000)]}]}' >out/corpus/toy/relu/large.json
    run -1 fuzz_toy relu --runs 100
    holds '.kind == "abort"' out/findings/*/finding.json
    toy
    relu_case 1 '"expected": [{"dtype": "float32", "shape": [1], "fill": 2}]' >out/corpus/toy/relu/wrong.json
    run -1 fuzz_toy relu --runs 100
    [[ $output == *"Relu returns a wrong result"* ]]
}

@test "a user's Case that cannot be read or run stays where it is, and is no all-clear" {
    toy
    mkdir -p out/corpus/toy/relu
    echo 'What these are for.' >out/corpus/toy/relu/README
    run -0 fuzz_toy relu --runs 100
    for text in '{"op": "relu",' "$(relu_case 1 | sed s/float32/int8/)" "$(relu_case 1 | sed s/relu/rellu/)"; do
        echo "$text" >out/corpus/toy/relu/mine.json
        run -2 fuzz_toy relu --runs 100
        [[ $output == *"not tested: "*mine.json* && $(<out/corpus/toy/relu/mine.json) == "$text" ]]
    done
    [[ -s out/corpus/toy/relu/README ]]
}

@test "findings that cannot be read are not taken for none" {
    toy
    mkdir out
    echo 'no folder' >out/findings
    for command in 'fuzz relu --target ./toy.so --runs 100 --out out' 'verify out' 'merge out --out all' 'report out'; do
        # shellcheck disable=SC2086
        run -2 rankle $command
        [[ $output == *"findings"*"Not a directory"* && $output != *[Nn]"o findings"* ]]
    done
}

@test "verify does not pass a case that it could not judge" {
    toy "$OVERRUN"
    run -1 fuzz_toy relu --runs 500 --oracles none
    toy 'exit(3);'
    run -2 rankle verify out --target kernels ./toy.so
    [[ $output == *"was not tested on toy"* ]]
    run ! grep 'toy: does not fail' out/findings/*/issue.md
}

@test "a death in a call that an oracle made is a finding for that call" {
    toy 'if (count == 8) abort();'
    relu_case 8 '"transformations": [{"name": "batch-slice", "input": 0, "choice": 1}]' >case.json
    run -0 rankle run case.json --target ./toy.so --oracles none
    run -1 rankle run case.json --target ./toy.so --oracles transform
    [[ $output == *"another call, which an oracle made"* ]]
    run -1 rankle triage case.json --target ./toy.so --oracles transform --out out
    holds '.kind == "abort" and .reproduced' out/findings/*/finding.json
    run -1 rankle run out/findings/*/original.pb --target ./toy.so --oracles none
}

@test "a read just past a short tensor of indices is seen, though it changes no result" {
    sed 's/relu, .dtypes = RK_ONLY(RK_FLOAT32)/& | RK_ONLY(RK_INT32)/; s/.name = "toy"/&, .abilities = RK_TAKES_TIGHT_LISTS/' \
        "$RANKLE_BUILD/share/rankle/examples/toy/adapter.c" >integers.c
    relu_case 1 | sed s/float32/int32/ >case.json
    ADAPTER=integers.c toy
    run -0 rankle run case.json --target ./toy.so --oracles none
    ADAPTER=integers.c toy '(void)((const volatile float *)x)[count];'
    run -1 rankle run case.json --target ./toy.so --oracles none --json
    holds '.kind == "out-of-bounds"' <<<"$output"
}
