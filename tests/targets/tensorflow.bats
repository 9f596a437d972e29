#!/usr/bin/env bats
# TensorFlow's released binaries. RANKLE_TF_OLD and RANKLE_TF_NEW may name installed copies of the two.

bats_require_minimum_version 1.5.0
load ../holds
load tensorflow

@test "ops lists the compute operators" {
    run -0 --separate-stderr rankle ops --target "$NEW" --json
    holds 'length >= 575 and (map(.name) | contains(["tf::Conv2D", "tf::SparseAdd"]))' <<<"$output"
}

@test "types and lengths are inferred from the inputs" {
    write_case ConcatV2 "[$ROW, $ROW], $ZERO"
    both_give '.outputs[0].values == [1, 2, 3, 4, 1, 2, 3, 4]'
    write_case IdentityN "[$ZERO, $ROW]"
    both_give '.outputs | map(.dtype) == ["int32", "float32"]'
}

@test "attributes of each type reach the kernel" {
    write_case Cast "$ROW" '"DstT": "uint8", "Truncate": false'
    both_give '.outputs[0].dtype == "uint8"'
    write_case Bucketize "$ROW" '"boundaries": [2, 4]'
    both_give '.outputs[0].values == [0, 1, 1, 2]'
    write_case Einsum "[$ROW, $ROW]" '"equation": "i,i->"'
    both_give '.outputs[0] | (.fill // .values[0]) == 30'
    write_case Split "$ZERO, $ROW" '"num_split": 2'
    both_give '.outputs | map(.values) == [[1, 2], [3, 4]]'
    write_case Squeeze "$ROW" '"squeeze_dims": []'
    both_give '.status == "ok"'
    write_case EnsureShape "$ROW" '"shape": [-1]'
    both_give '.status == "ok"'
    write_case EnsureShape "$ROW" '"shape": [5]'
    both_give '.status == "rejected"'
}

@test "several threads work in a forked worker" {
    write_case Sum "{\"dtype\": \"float32\", \"shape\": [2000000], \"fill\": 1}, $ZERO" '' '"threads": 4'
    both_give '.outputs[0] | (.fill // .values[0]) == 2000000'
}

@test "a sum that stalls in half precision is a finding only once it is grossly wrong" {
    for row in '3000 0 ok' '4096 1 finding'; do
        read -r count code outcome <<<"$row"
        echo '{"op": "onnx::ReduceSum", "opset": 13, "inputs": [{"dtype": "float16", "shape": ['"$count"', 2], "fill": 1},
               {"dtype": "int64", "shape": [1], "fill": 0}]}' >case.json
        both_give ".status == \"$outcome\" and .outputs[0].values == [2048, 2048]" "$code"
    done
}

@test "the library's own error is a rejection" {
    write_case MatMul "$ROW, $ROW"
    both_give '.status == "rejected"'
    write_case AddN '[]'
    both_give '.status == "rejected"'
}

@test "an input of a fixed dtype takes no other" {
    write_case Split "$ROW, $ROW" '"num_split": 2'
    both_give '.status == "rejected" and (.message | contains("split_dim has the wrong dtype"))'
}

@test "a dtype without a kernel is unsupported" {
    write_case Lgamma '{"dtype": "bfloat16", "shape": [1], "fill": 1}'
    run -2 --separate-stderr rankle run case.json --target "$OLD" --json
    holds '.status == "unsupported"' <<<"$output"
}

@test "a huge result is over budget" {
    write_case Fill "{\"dtype\": \"int32\", \"shape\": [3], \"fill\": 4000}, $ZERO"
    both_give '.status == "over-budget"' 2
}

@test "a call that Python could not make is unsupported" {
    write_case Split "$ZERO, $ROW" '"num_split": -1'
    both_give '.status == "unsupported"' 2
    write_case Split "$ZERO, $ROW"
    both_give '.status == "unsupported"' 2
    write_case Neg "[$ROW]"
    both_give '.status == "unsupported"' 2
    write_case EnsureShape "$ROW" '"shape": [4611686018427387904, 4, 0]'
    both_give '.status == "unsupported"' 2
    write_case DynamicStitch "[$ZERO], [$ROW, $ROW]"
    both_give '.status == "unsupported"' 2
}

@test "an operator that is left out is never run" {
    write_case Abort ''
    both_give '.status == "unsupported"' 2
}

@test "oneDNN is on since 2.9, whatever the processor and the user's setting" {
    write_case Conv2D "$ROW, $ROW" '"strides": [1, 1, 1, 1], "padding": "VALID"'
    TF_ENABLE_ONEDNN_OPTS=0 run -1 --separate-stderr rankle run case.json --target "$NEW" --json
    holds '.signature | contains("Mkl")' <<<"$output"
    TF_ENABLE_ONEDNN_OPTS=1 run -0 --separate-stderr rankle run case.json --target "$OLD" --json
    holds '.status == "rejected"' <<<"$output"
}

@test "GRUBlockCell aborts on 2.8.0, its script does too, and 2.19.1 rejects it" {
    inputs=$(printf '{"dtype": "float32", "shape": [%s], "fill": 1},' 1,1,1 1,1 2,2 2,1 2 1)
    write_case GRUBlockCell "${inputs%,}"
    run -1 rankle triage case.json --target "$OLD" --out campaign
    holds '.kind == "abort" and .reproduced' campaign/findings/*/finding.json
    grep 'Check failed' campaign/findings/*/log.txt
    grep 'tf.raw_ops.GRUBlockCell' campaign/findings/*/repro.py
    run -0 --separate-stderr rankle run case.json --target "$NEW" --json
    holds '.status == "rejected"' <<<"$output"
}

@test "from 2.10 a call goes through oneDNN's layout pass, as in Python" {
    # Of the two kernels, only oneDNN's takes channels first.
    write_case MaxPool '{"dtype": "float32", "shape": [1, 1, 1, 2], "values": [1, 2]}' \
        '"ksize": [1, 1, 1, 2], "strides": [1, 1, 1, 1], "padding": "VALID", "data_format": "NCHW"'
    run -0 --separate-stderr rankle run case.json --target "$NEW" --oracles none --json
    holds '.outputs[0] | (.fill // .values[0]) == 2' <<<"$output"
    run -0 --separate-stderr rankle run case.json --target "$OLD" --json
    holds '.status == "rejected"' <<<"$output"
    write_case Softmax "${ZERO/int32/float32}"
    both_give '.status == "rejected" and (.message | contains("function_node") | not)'
}

@test "the gradient of filled rows is compared though its indices repeat, and a long sum may drift" {
    for count in 4 1200000; do
        write_case SparseFillEmptyRowsGrad '{"dtype": "int64", "shape": [2], "fill": 0},
            {"dtype": "float32", "shape": ['$count'], "fill": 1.53}'
        run -0 --separate-stderr rankle run case.json --target "$NEW" --json
        holds '.status == "ok" and .compared' <<<"$output"
    done
}
