#!/usr/bin/env bats
# rankle fuzz MODEL.onnx, on Rankle's own kernels. Every fault is injected.
# shellcheck disable=SC2154 # findings.bash and `run` set the variables

load findings
load models

# The injected fault needs a count that is no multiple of 8, which this model never has.
layer() {
    model layer.onnx "$(tensor input x 1 256) $(weight w 256 512) $(tensor output y 1 512)
        $(node MatMul 'x w' m) $(node Neg m n) $(node Add 'n n' y)"
}

@test "a model's nodes are fuzzed in sizes that it does not have" {
    layer
    run -0 rankle triage layer.onnx --target "$(plugin neg-dropped-tail)" --out out
    run -1 --separate-stderr rankle fuzz layer.onnx --target "$(plugin neg-dropped-tail)" --runs 2 --seed 1 --out out --json
    holds '.models[0] | .nodes == 3 and .covered == 3 and .pieces > 100 and (.findings | length) == 1' <<<"$output"
    holds '.op == "onnx::Neg" and .reproduced' out/findings/*/finding.json
    run -0 rankle fuzz layer.onnx --target "$(plugin neg-dropped-tail)" --runs 1 --seed 1 --out out --fail-on new
    run -0 rankle fuzz layer.onnx --runs 1 --seed 1 --out clean
    [[ $output == *"3 of 3 nodes covered."* ]]
}

@test "import shrinks a large weight, and the Case stays valid" {
    layer
    run -0 rankle import layer.onnx --out out
    [[ $output == *"Nodes imported into out: 3. Nodes skipped: 0." ]]
    run -0 --separate-stderr rankle run out/corpus/imported/onnx::MatMul/*.pb --json
    holds '.status == "ok" and .outputs[0].shape == [1, 32]' <<<"$output"
}

@test "a node that differs is regressed or fixed, by which target is right" {
    model m.onnx "$(tensor input x N S) $(tensor output y N S) $(node Neg x n) $(node Add 'n n' y)"
    run -1 --separate-stderr rankle fuzz m.onnx --target "$(plugin neg-dropped-tail)" --against kernels --runs 12 --seed 1 --out out --json
    holds '.models[0].upgrade | .verdict == "regressed" and (.differences | map([.change, .place])) == [["regressed", "node \"n\" (onnx::Neg)"]]' <<<"$output"
    run -1 rankle run out/differences/regressed-*.pb --target "$(plugin neg-dropped-tail)"
    # These targets load no models, so there are no whole results to compare.
    run -2 rankle fuzz m.onnx --target kernels --against "$(plugin neg-dropped-tail)" --runs 12 --seed 1 --out back
    [[ $output == *'fixed: node "n"'*'0 regressed, 0 changed, 1 fixed, but not all was tested'* ]]
}

@test "what cannot be fuzzed gives status 2 and the reason" {
    printf junk >junk.onnx
    model odd.onnx "$(tensor input x 2) $(tensor output y 2) $(node Unheard x y)"
    run -2 rankle fuzz junk.onnx absent.onnx odd.onnx --runs 1 --out out
    [[ $output == *'junk.onnx: '*'absent.onnx: No such file'*'odd.onnx: 1 of its 1 nodes'*unsupported* ]]
    run -2 rankle fuzz odd.onnx add --out out
    [[ $output == *'models or operators, but not both'* ]]
}
