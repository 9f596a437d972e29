#!/usr/bin/env bats
# What each library does its own way, on the real libraries.

bats_require_minimum_version 1.5.0
load ../holds

setup() {
    rankle="$RANKLE_BUILD/bin/rankle"
    cd "$BATS_TEST_TMPDIR" || return
}

# names_as_meant LIBRARY VERSION: excluded/LIBRARY.txt lists the operators that each row is meant for.
names_as_meant() {
    "$rankle" ops --target "$1@$2" --json |
        jq -r '.[] | select(.harness == "schema-driven") | .op | sub(".*:"; "") | sub("\\..*"; "")' | LC_ALL=C sort -u >names
    "$RANKLE_BUILD/tests/excluded_operators" "$1" <names | diff "$BATS_TEST_DIRNAME/excluded/$1.txt" -
}

@test "each exclusion names the operators that it is meant for, in ONNX Runtime" {
    names_as_meant onnxruntime 1.24.2
}

@test "each exclusion names the operators that it is meant for, in TensorFlow" {
    names_as_meant tensorflow 2.19.1
}

@test "each exclusion names the operators that it is meant for, in PyTorch" {
    names_as_meant pytorch 2.14.1
}

@test "a random operator is compared when it draws nothing, and counted as excluded when it does" {
    run "$rankle" fuzz aten::dropout --target pytorch@2.14.1 --runs 1000 --seed 1 --out out
    holds '.operators["aten::dropout"] | .compared > 0 and .excluded["marked-random"] > 0' out/stats.json
}

@test "attention is judged without dropout, and not with it" {
    one='{"dtype": "float32", "shape": [1, 1, 1], "fill": 1}'
    for row in 0:true 0.5:false; do
        echo "{\"op\": \"aten::scaled_dot_product_attention\", \"inputs\": [$one, $one, $one],
               \"attrs\": {\"dropout_p\": ${row%:*}}}" >case.json
        "$rankle" run case.json --target pytorch@2.14.1 --json | holds ".status == \"ok\" and .compared == ${row#*:}"
    done
}

@test "the gradient of a pool is judged where its shape fits a forward call, and not elsewhere" {
    for row in VALID:2:true SAME:3:true VALID:1:false SAME:2:false; do
        IFS=: read -r padding rows compared <<<"$row"
        echo "{\"op\": \"tf::AvgPoolGrad\",
               \"inputs\": [{\"dtype\": \"int32\", \"shape\": [4], \"values\": [1, 5, 1, 2]},
                          {\"dtype\": \"float32\", \"shape\": [1, $rows, 1, 2], \"fill\": 1}],
               \"attrs\": {\"ksize\": [1, 2, 1, 1], \"strides\": [1, 2, 1, 1], \"padding\": \"$padding\"}}" >case.json
        "$rankle" run case.json --target tensorflow@2.19.1 --oracles reference --json | holds ".compared == $compared"
    done
}

@test "a complex Cholesky factor is judged only if the matrix is positive definite" {
    for row in 4:true -4:false; do
        echo "{\"op\": \"tf::Cholesky\", \"inputs\": [{\"dtype\": \"complex64\", \"shape\": [2, 2, 2],
               \"values\": [[1, 0], [0, 0], [0, 0], [1, 0], [4, 0], [1, 0], [1, 0], [${row%:*}, 0]]}]}" >case.json
        "$rankle" run case.json --target tensorflow@2.19.1 --json | holds ".status == \"ok\" and .compared == ${row#*:}"
    done
}

@test "a sum in half precision that stalls is reproduced, though minimised to the edge of its bound" {
    echo '{"op": "tf::Cumsum", "inputs": [{"dtype": "bfloat16", "shape": [859], "fill": 1},
           {"dtype": "int32", "shape": [], "fill": 0}]}' >case.json
    run -1 "$rankle" triage case.json --target tensorflow@2.19.1 --out out
    holds '.kind == "wrong-result" and .reproduced' out/findings/*/finding.json
}

# put_nowhere LENGTH DTYPE: index_put with no indices, which is on PyTorch's tracker.
put_nowhere() {
    local data="{\"dtype\": \"$2\", \"shape\": [$1], \"fill\": 1}"
    echo "{\"op\": \"aten::index_put\", \"inputs\": [$data, [], $data]}" >"$1.json"
}

@test "a refusal that admits a bug is one finding, minimised and reproduced" {
    put_nowhere 9 float64
    put_nowhere 5 int32
    run -1 "$rankle" triage 9.json 5.json --target pytorch@2.14.1 --out out
    findings=(out/findings/*/)
    [ "${#findings[@]}" -eq 1 ]
    holds '.kind == "internal-error" and .reproduced and .oracle == null and
           .signature == "internal error in IndexKernelUtils.h: ntensor >= 3 INTERNAL ASSERT FAILED"' "${findings[0]}/finding.json"
    holds '.trigger == "indices has length 0 (expected 1)"' "${findings[0]}/finding.json"
    holds '.inputs[0] | .shape - [1] == [2] and .dtype == "float32"' "${findings[0]}/case.json"
    run -1 "$rankle" verify "${findings[0]}" --target pytorch@2.14.1
}

@test "fuzzing reports a refusal that admits a bug" {
    run -1 "$rankle" fuzz aten::index_put --target pytorch@2.14.1 --runs 1000 --seed 1 --no-seeds --out out
    cat out/findings/*/finding.json | jq -s . | holds 'any(.kind == "internal-error")'
}

# on_pytorch OPERATOR INPUTS [ATTRIBUTES]: the verdict of the references, as JSON.
on_pytorch() {
    echo "{\"op\": \"aten::$1\", \"inputs\": [$2], \"attrs\": {${3-}}}" >case.json
    "$rankle" run case.json --target pytorch@2.14.1 --oracles reference --json
}

# halves SHAPE
halves() {
    echo "{\"dtype\": \"float32\", \"shape\": [$1], \"fill\": 0.5}"
}

@test "a call whose shapes break PyTorch's documents is accepted and not judged" {
    on_pytorch binary_cross_entropy "$(halves 2), $(halves 2)" | holds '.status == "ok" and .compared'
    on_pytorch binary_cross_entropy "$(halves 2), $(halves 1)" | holds '.status == "ok" and (.compared | not)'
    on_pytorch addbmm_ "$(halves 2,2), $(halves 1,2,1), $(halves 1,1,2)" | holds '.status == "ok" and .compared'
    on_pytorch addbmm_ "$(halves 2,1), $(halves 1,2,1), $(halves 1,1,2)" | holds '.status == "ok" and (.compared | not)'
}

@test "a norm of a tiny order may magnify rounding" {
    on_pytorch linalg_vector_norm '{"dtype": "float32", "shape": [], "values": [2]}' '"ord": 1e-5, "dim": [0]' |
        holds '.status == "ok" and .compared'
}

# overflows_as_allowed OP INPUTS [ATTRS]
overflows_as_allowed() {
    on_pytorch "$@" |
        holds ".signature == \"aten::$1 reference (allowed overflow)\" and (.summary | endswith(\"documents allow.\"))"
}

@test "an overflow that PyTorch's documents allow is a finding that says so" {
    overflows_as_allowed linalg_vector_norm '{"dtype": "float32", "shape": [2], "values": [1e20, 1e20]}'
    overflows_as_allowed sgn '{"dtype": "complex64", "shape": [2], "values": [[3e38, 3e38], [3, 4]]}'
    overflows_as_allowed ldexp.Tensor '{"dtype": "float32", "shape": [2], "fill": 1e-6}, {"dtype": "float32", "shape": [2], "values": [134, 3]}'
}

@test "PyTorch's gradient at a NaN is not judged" {
    on_pytorch hardswish_backward "$(halves 70), "'{"dtype": "float32", "shape": [70], "fill": "nan"}' | holds '.status == "ok"'
}

@test "a mode or an extent that only PyTorch's own callers keep right is not judged" {
    for row in 0:true 3:false; do
        on_pytorch grid_sampler_3d "$(halves 1,1,1,1,1), $(halves 1,1,1,1,3)" \
            "\"interpolation_mode\": ${row%:*}, \"padding_mode\": 0, \"align_corners\": true" |
            holds ".status == \"ok\" and .compared == ${row#*:}"
    done
    for row in 1:true 0:false; do
        on_pytorch native_group_norm "$(halves 1,1,1), null, null" "\"N\": ${row%:*}, \"C\": 1, \"HxW\": 1, \"group\": 1, \"eps\": 1" |
            holds ".status == \"ok\" and .compared == ${row#*:}"
    done
}

@test "an overflow next to the end of the range is one that PyTorch allows" {
    overflows_as_allowed sinc '{"dtype": "float32", "shape": [2], "values": [3e38, 0.5]}'
    overflows_as_allowed sinh_ '{"dtype": "float64", "shape": [16], "fill": 710}'
}

@test "a call whose values are not judged may still not return unwritten memory" {
    on_pytorch native_group_norm "$(halves 1,1,1), null, null" '"N": 0, "C": 1, "HxW": 1, "group": 1, "eps": 1' |
        holds '.compared | not'
    run -1 "$rankle" run case.json --target pytorch@2.14.1 --json
    holds '.kind == "uninitialized"' <<<"${lines[-1]}"
    run -1 "$rankle" triage case.json --target pytorch@2.14.1 --out campaign
    holds '.validity | contains("does not allow") and contains("N, C and HxW")' campaign/findings/*/finding.json
}

@test "an integer that a double cannot hold is not rounded on its way into another form of the call" {
    for row in -9007199254740993 9007199254740993 -9007199254740991; do
        on_pytorch bitwise_and.Scalar '{"dtype": "int64", "shape": [1], "fill": 1}' "\"other\": $row" |
            holds '.status == "ok" and .outputs[0].values == [1]'
    done
}

@test "so is that of the exponentials in elu and sigmoid, and of a power before it is inverted" {
    overflows_as_allowed elu '{"dtype": "float32", "shape": [2], "values": [-9, -1]}' '"input_scale": -10, "scale": 0'
    overflows_as_allowed sigmoid_ '{"dtype": "complex64", "shape": [1], "values": [[-200, 1]]}'
    overflows_as_allowed float_power_.Scalar '{"dtype": "complex128", "shape": [2], "values": [[-1e269, -1e143], [2, 1]]}' '"exponent": -2'
}

@test "a tolerance that adds an axis does not make a matrix pass for a batch" {
    on_pytorch linalg_matrix_rank.tol_tensor \
        '{"dtype": "float64", "shape": [5, 2], "fill": 1}, {"dtype": "float64", "shape": [5], "fill": 0}' |
        holds '.status == "ok" and (.compared | not)'
}

@test "an empty tensor that is broadcast in place is not judged" {
    none='{"dtype": "float32", "shape": [0, 0, 0], "fill": 0}'
    on_pytorch addbmm_ "$(halves 0), $none, $none" | holds '.status == "ok" and (.compared | not)'
}

@test "half precision may round an exponent to a whole number" {
    on_pytorch logspace.Tensor_Tensor '{"dtype": "bfloat16", "shape": [], "fill": 4.96875}, {"dtype": "bfloat16", "shape": [], "fill": -5}' \
        '"steps": 3, "base": -1.0, "dtype": "bfloat16"' | holds '.status == "ok"'
}

@test "TensorFlow's gradient of a sigmoid is judged only at a result that a sigmoid gives" {
    for row in 0.5:true 2:false; do
        echo "{\"op\": \"tf::SigmoidGrad\", \"inputs\": [{\"dtype\": \"float32\", \"shape\": [8], \"fill\": ${row%:*}}, $(halves 8)]}" >case.json
        "$rankle" run case.json --target tensorflow@2.19.1 --oracles transform,reference --json | holds ".compared == ${row#*:}"
    done
}

# is_no_finding TARGET OP INPUTS [MEMBERS]
is_no_finding() {
    echo "{\"op\": \"$2\", \"inputs\": [$3]${4:+, $4}}" >case.json
    "$rankle" run case.json --target "$1" --json | holds '.status == "ok"'
}

filled() { echo "{\"dtype\": \"$1\", \"shape\": [$2], \"fill\": $3}"; }

@test "either side of a branch cut is right where it passes through 0" {
    is_no_finding pytorch@2.14.1 aten::acosh "$(filled complex64 1 '[0.0, -0.0]')"
}

@test "a setting that is NaN, or a flag that is 2, has no right result" {
    is_no_finding pytorch@2.14.1 aten::hardshrink_backward "$(filled float32 16 1), $(filled float32 16 1)" '"attrs": {"lambd": "nan"}'
    is_no_finding onnxruntime@1.24.2 onnx::HammingWindow "$(filled int64 1 2)" '"opset": 17, "attrs": {"output_datatype": 10, "periodic": 2}'
}

@test "float64 is no judge of a factorisation that takes other steps, or of an exponent that is rounded" {
    is_no_finding pytorch@2.14.1 aten::linalg_cholesky_ex "$(filled float32 '6, 6' 3)"
    is_no_finding pytorch@2.14.1 aten::logspace.Scalar_Tensor "$(filled float32 '' 2147483600)" \
        '"attrs": {"start": 1.0, "steps": 3, "base": -1.0}'
}

@test "a result that the call has no use for may be left as it was" {
    one=$(filled float32 1 1) none=$(filled float32 0 0)
    is_no_finding pytorch@2.14.1 aten::native_batch_norm.out "$(filled float32 '1, 1' 1), null, null, $one, $one, $none, $none, $one" \
        '"attrs": {"training": false, "momentum": 1.0, "eps": 1.0}'
}

@test "a second opinion does not count where the specification has no answer, or where it finds no number" {
    is_no_finding onnxruntime@1.24.2 onnx::Dropout "$(filled float32 1 1)" '"opset": 11, "outputs": 2'
    is_no_finding tensorflow@2.19.1 tf::Cast "$(filled float32 '' -2327.9)" '"attrs": {"DstT": "uint64"}'
    is_no_finding tensorflow@2.19.1 tf::ClipByValue "$(filled float32 1 0), $(filled float32 1 1), $(filled float32 1 0)"
    is_no_finding tensorflow@2.19.1 tf::SqrtGrad "$(filled float32 1 0), $(filled float32 1 0)"
}

listed() { echo "{\"dtype\": \"$1\", \"shape\": [$2], \"values\": [$3]}"; }

@test "what cancels against 1 may be scaled by two operands, and a sum of integers may be kept in half precision" {
    is_no_finding pytorch@2.14.1 aten::glu_backward "$(filled float32 4 168.5), $(listed float32 8 '1, 1, 1, 19, 1, 1, 1, 12')" '"attrs": {"dim": 0}'
    is_no_finding pytorch@2.14.1 aten::trapezoid.x \
        "$(listed int64 '3, 3' '0, 0, 0, 1, 0, 0, -128, 0, 127'), $(listed bfloat16 '3, 2' '1, 1, 1, 1, 100, 1')"
}

@test "an interpolated byte may be rounded either way" {
    is_no_finding pytorch@2.14.1 aten::upsample_bilinear2d.out \
        "$(listed uint8 '1, 5, 2, 1' '1, 1, 1, 1, 1, 1, 1, 1, 1, 0'), $(filled uint8 1 0)" \
        '"attrs": {"output_size": [3, 1], "align_corners": true}, "transformations": [{"name": "strides", "input": 0, "choice": 16465115}]'
}

@test "a negative colour, a pool over channels and a weight for other channels have no right result" {
    is_no_finding tensorflow@2.19.1 tf::AdjustHue "$(listed float32 '1, 1, 3' '0, 0, -1'), $(filled float32 '' 1)"
    is_no_finding tensorflow@2.19.1 tf::AvgPool "$(filled float32 '1, 2, 1, 1' 1)" \
        '"attrs": {"ksize": [1, 1, 1, 1], "strides": [1, 2, 1, 1], "padding": "SAME", "data_format": "NCHW"}'
    echo "{\"op\": \"aten::thnn_conv2d.out\", \"attrs\": {\"kernel_size\": [1, 1]},
           \"inputs\": [$(filled int64 '1, 0, 1, 1' 0), $(filled int64 '1, 1, 1, 1' 1), null, $(filled int64 1 0)]}" >case.json
    "$rankle" run case.json --target pytorch@2.14.1 --oracles reference --json | holds '.status == "ok"'
    jq '.inputs[0].shape[1] = 1' case.json >fitting.json
    "$rankle" run fitting.json --target pytorch@2.14.1 --oracles reference --json | holds '.status == "ok" and .compared'
}
