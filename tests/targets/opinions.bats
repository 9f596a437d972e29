#!/usr/bin/env bats
# Second opinions, on the real libraries. Faults are injected into the opinion's Python, through sitecustomize.

bats_require_minimum_version 1.5.0
load ../holds

ORT=onnxruntime@1.24.2
TORCH=pytorch@2.14.1

setup() {
    rankle="$RANKLE_BUILD/bin/rankle"
    cd "$BATS_TEST_TMPDIR" || return
}

# inject <PYTHON: every Python that starts from now on runs that first.
inject() {
    mkdir -p injected
    cat >injected/sitecustomize.py
    export PYTHONPATH="$PWD/injected"
}

# inject_det STATEMENT: onnx.reference's Det runs it, where its input has a 3.
inject_det() {
    "$rankle" install "$ORT"
    inject <<EOF
import os
from onnx.reference.ops.op_det import Det
right = Det._run
def injected(self, x):
    if (x == 3).any():
        $1
    return right(self, x)
Det._run = injected
EOF
}

# write_call FILE OP SHAPE VALUES [MEMBERS]
write_call() {
    echo "{\"op\": \"$2\", \"inputs\": [{\"dtype\": \"float32\", \"shape\": $3, \"values\": $4}]${5:+, $5}}" >"$1"
}

@test "onnx.reference judges an operator that has no description" {
    write_call case.json onnx::Det '[1, 1]' [3] '"opset": 13'
    run -0 --separate-stderr "$rankle" run case.json --target "$ORT" --oracles reference --json
    holds '.status == "ok" and .compared' <<<"$output"
    run -0 --separate-stderr "$rankle" fuzz onnx::Det --target "$ORT" --no-seeds --seed 1 --runs 300 --out campaign
    holds '[.. | .references? | objects | .python] | add > 0' <campaign/stats.json
}

@test "a disagreement names the opinion, expects nothing, and has a reproducer that computes both" {
    inject_det 'return (right(self, x)[0] + 1,)'
    write_call case.json onnx::Det '[1, 1]' [3] '"opset": 13'
    run -1 "$rankle" triage case.json --target "$ORT" --out campaign
    holds '.reproduced and (.summary | contains("3.0, but onnx.reference gives 4.0"))
        and (.title | startswith("Det disagrees with onnx.reference"))' <campaign/findings/*/finding.json
    holds 'has("expected") | not' <campaign/findings/*/case.json
    command=$(jq -r .command campaign/findings/*/finding.json)
    cd campaign/findings/*/
    run -0 env -u PYTHONPATH bash -c "${command/PYTHONPATH=/UNUSED=}"
}

@test "an opinion that dies or hangs is no finding, and answers the next call" {
    write_call a.json onnx::Det '[1, 1]' [3] '"opset": 13'
    write_call b.json onnx::Det '[1, 1]' [4] '"opset": 13'
    for fault in 'os.abort()' 'while True: pass'; do
        inject_det "$fault"
        echo 'Det._run = lambda self, x: (injected(self, x)[0] + 1,)' >>injected/sitecustomize.py
        run -0 --separate-stderr "$rankle" run a.json --target "$ORT" --json
        holds '.status == "ok"' <<<"$output"
        run -1 --separate-stderr "$rankle" triage a.json b.json --target "$ORT" --out "campaign ${fault:0:2}"
        [[ $output == *"b.json: new "* && $output != *"a.json: new "* ]]
    done
}

@test "an opinion is not started for a call that needs none, and one that cannot start does no harm" {
    "$rankle" install "$ORT"
    inject <<<'import time; time.sleep(1000)'
    write_call neg.json onnx::Neg [1] [3] '"opset": 13'
    run -0 timeout 300 "$rankle" run neg.json --target "$ORT"
    inject <<<'import os; os._exit(1)'
    write_call case.json onnx::Det '[1, 1]' [3] '"opset": 13'
    run -0 --separate-stderr "$rankle" run case.json --target "$ORT" --json
    holds '.status == "ok"' <<<"$output"
}

@test "onnx.reference is not asked where it is known to be wrong" {
    write_call case.json onnx::LpNormalization [2] '[-1, 3]' '"opset": 13, "attrs": {"p": 1}'
    run -0 --separate-stderr "$rankle" run case.json --target "$ORT" --json
    holds '.status == "ok" and .outputs[0].values == [-0.25, 0.75]' <<<"$output"
}

@test "an installation without Python has no second opinion, and says so" {
    "$rankle" install "$ORT"
    prefix="${RANKLE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/rankle}/libraries/onnxruntime-1.24.2"
    mkdir -p bare/lib
    ln -s "$prefix/include" bare
    ln -s "$prefix"/lib/lib*.so* bare/lib
    run -0 --separate-stderr env RANKLE_CACHE="$PWD/cache" "$rankle" ops --target "ort@$PWD/bare" --json
    holds 'length > 0 and all(.not_judged_by.python == "the installation has no Python")' <<<"$output"
}

# judged_by REFERENCE OP TARGET
judged_by() {
    "$rankle" fuzz "$2" --target "$3" --oracles reference --no-seeds --seed 1 --runs 300 --fail-on none --out "$1"
    holds "[.. | .references? | objects | .$1] | add > 0" <"$1/stats.json"
}

@test "a decomposition judges an operator, unless it ends in the kernel that it was to check" {
    judged_by python aten::lerp.Scalar "$TORCH"
    run -0 --separate-stderr "$rankle" fuzz aten::nextafter --target "$TORCH" --oracles reference --no-seeds --seed 1 --runs 300 --out same
    holds '.operators[].references | .instructions > 0 and .python == null' <same/stats.json
    run -0 --separate-stderr "$rankle" ops --target "$TORCH" --json
    holds '.[] | select(.name == "aten::histc") | .not_judged_by.python == "it does not have the operator"' <<<"$output"
}

@test "TensorFlow's kernels judge oneDNN's" {
    judged_by backend tf::AvgPool3D tensorflow@2.19.1
}

@test "XLA judges TensorFlow's kernels, in the reproducer too" {
    "$rankle" install tensorflow@2.19.1
    inject <<'END'
import tensorflow as tf
right = tf.function
def injected(function=None, **options):
    return right((lambda *given: function(*given) + 1) if options.get("jit_compile") else function, **options)
tf.function = injected
END
    write_call case.json tf::L2Loss [1] [1]
    run -1 "$rankle" triage case.json --target tensorflow@2.19.1 --out campaign
    holds '.reproduced and (.summary | contains("0.5, but the same call compiled by XLA gives 1.5"))' <campaign/findings/*/finding.json
}

@test "XLA is not asked where the documents leave the result open" {
    for row in 3:true -1:false; do
        echo "{\"op\": \"tf::LeftShift\", \"inputs\": [{\"dtype\": \"int32\", \"shape\": [], \"fill\": 1},
               {\"dtype\": \"int32\", \"shape\": [], \"fill\": ${row%:*}}]}" >case.json
        run -0 --separate-stderr "$rankle" run case.json --target tensorflow@2.19.1 --oracles reference --json
        holds ".compared == ${row#*:}" <<<"$output"
    done
}

@test "another instruction-set level runs with its own variables, in the reproducer too" {
    "$rankle" install "$TORCH"
    inject <<'EOF'
import os
import torch
right = torch.tensor
torch.tensor = lambda *args, **kwargs: right(*args, **kwargs) + (os.environ.get("ATEN_CPU_CAPABILITY") == "default")
EOF
    write_call case.json aten::trace '[1, 1]' [4]
    run -1 "$rankle" triage case.json --target "$TORCH" --out campaign
    holds '.reproduced and (.summary | contains("at the lowest instruction-set level gives"))' <campaign/findings/*/finding.json
}
