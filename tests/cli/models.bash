# ONNX models, from protobuf's text form.

# model FILE GRAPH
model() {
    protoc-c -I/usr/include --encode=onnx.ModelProto onnx/onnx.proto >"$1" \
        <<<"ir_version: 8 opset_import { version: 14 } graph { name: 'test' $2 }"
}

# node OPERATOR 'INPUT...' OUTPUT
node() {
    local inputs
    read -ra inputs <<<"$2"
    echo "node { op_type: '$1' $(printf "input: '%s' " "${inputs[@]}") output: '$3' }"
}

# initializer NAME INT64
initializer() {
    echo "initializer { name: '$1' data_type: 7 dims: 1 int64_data: $2 }"
}
