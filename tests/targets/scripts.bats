#!/usr/bin/env bats
# Python scripts as input. The three faults are publicly reported ones.

bats_require_minimum_version 1.5.0
load ../holds
load ../cli/toy

setup() {
    export PATH="$RANKLE_BUILD/bin:$PATH"
    cd "$BATS_TEST_TMPDIR" || return
}

@test "PyTorch: a crash becomes a minimal finding, with its line" {
    printf '%s\r\n' 'import torch' 'where = torch.zeros(3000, dtype=torch.long) * 2' \
        'torch.tensor(1.5).index_select(0, where)' >'My Bug.PY'
    run -1 --separate-stderr rankle triage 'My Bug.PY' --target pytorch@system --out out --json --oracles none
    holds 'map([.file, .line, .status]) == [["My Bug.PY", 3, "new"]]' <<<"$output"
    [ "$(findings out '[.op, .reproduced] | @tsv')" = $'aten::index_select\ttrue' ]
    holds '.inputs[1].shape[0] <= 32' out/findings/*/case.json
}

@test "PyTorch: calls are imported as they were made, whole composites and backward ones too" {
    cat >suite.py <<'END'
import torch
x = torch.tensor([[1.0, 2, 3], [4, 5, float("inf")]], requires_grad=True)
torch.cumsum(x.t(), 1, dtype=torch.float64)
torch.einsum("ij,kj->ik", x, x)
x.sigmoid().sum().backward()
END
    run -2 rankle import suite.py --target pytorch@system --out out
    [[ $output == *'"line 4": aten::_reshape_alias is left out'* ]]
    ls out/corpus/imported/aten::einsum/*.pb out/corpus/imported/aten::sigmoid_backward/*.pb
    rankle convert out/corpus/imported/aten::cumsum/*.pb cumsum.json
    holds '.attrs == {dim: 1, dtype: "float64"} and
           .inputs == [{dtype: "float32", shape: [3, 2], values: [1, 4, 2, 5, 3, "inf"], strides: [1, 3]}]' cumsum.json
}

@test "TensorFlow: a failed check becomes a minimal finding" {
    cat >bug.py <<'END'
import tensorflow as tf
block = tf.ones([2, 3, 2])
weights = dict(w_ru=tf.ones([6, 6]), w_c=tf.ones([6, 3]), b_ru=tf.ones([6]), b_c=tf.ones([3]))
tf.function(lambda: tf.raw_ops.GRUBlockCell(x=block, h_prev=block, **weights))()
END
    run -1 rankle triage bug.py --target tensorflow@2.8.0 --out out --oracles none
    [ "$(findings out '[.op, .kind, .reproduced] | @tsv')" = $'tf::GRUBlockCell\tabort\ttrue' ]
}

@test "ONNX Runtime: a model that the script saves is triaged, and the user's file of that name stays" {
    echo mine >model.onnx
    cat >bug.py <<'END'
import numpy as np, onnx, onnxruntime
onnx.save(onnx.parser.parse_model("""<ir_version: 8, opset_import: ["": 13]>
    least (float16[3, 40] a, float16[3, 1] b) => (float16[3, 40] y) { y = Min(a, b) }"""), "model.onnx")
session = onnxruntime.InferenceSession("model.onnx", providers=["CPUExecutionProvider"])
session.run(None, {"a": np.ones([3, 40], np.float16), "b": np.zeros([3, 1], np.float16)})
END
    run -1 rankle triage bug.py --target onnxruntime@1.16.3 --out out
    [ "$(findings out '[.op, .kind, .reproduced] | @tsv')" = $'onnx::Min\tout-of-bounds\ttrue' ]
    [ "$(cat model.onnx)" = mine ]
    run -0 rankle triage bug.py --target onnxruntime@1.24.2 --out out
    [[ $output == *does-not-fail* ]]
}

# says CODE TEXT
says() {
    echo "$1" >bug.py
    local status=0
    rankle triage bug.py --target onnxruntime@1.24.2 --out out >said 2>&1 || status=$?
    grep -F -- "$2" said && [ "$status" -eq 2 ]
}

@test "what is not a failing call is said, and is no all-clear" {
    says 'import os; os.abort()' 'no single call fails, of 0 that were tested, but the script was killed by SIGABRT'
    says 'assert 1 == 2, "differs"' 'AssertionError: differs'
    says 'import absent' "No module named 'absent'"
    says 'if' SyntaxError
    says 'pass' 'makes no call'
    says "open('$PWD/written', 'w')" PermissionError
    run -2 rankle triage bug.py --out out
    [[ $output == *"name the script's library with --target"* ]]
}

@test "a script in a folder is never run" {
    mkdir folder
    echo 'raise SystemExit("it ran")' >folder/bug.py
    run -2 rankle triage folder --target onnxruntime@1.24.2 --out out
    [[ $output == *'runs only when it is itself named'* && $output != *'it ran'* ]]
    run -2 rankle import folder --target onnxruntime@1.24.2 --out out
    [[ $output != *'it ran'* ]]
}
