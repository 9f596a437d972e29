# ONNX models, from protobuf's text form.

# model FILE GRAPH [MORE]
model() {
    protoc-c -I/usr/include --encode=onnx.ModelProto onnx/onnx.proto >"$1" \
        <<<"ir_version: 8 opset_import { version: ${opset:-14} } graph { name: 'test' $2 } ${3:-}"
}

# node OPERATOR 'INPUT...' OUTPUT [MORE], with - for an omitted input
node() {
    local inputs
    read -ra inputs <<<"$2"
    echo "node { op_type: '$1' $(printf "input: '%s' " "${inputs[@]/#-/}") output: '$3' ${4:-} }"
}

# initializer NAME INT64
initializer() {
    echo "initializer { name: '$1' data_type: 7 dims: 1 int64_data: $2 }"
}

# declared input|output NAME float|int64|bool [LENGTH]
declared() {
    local -A numbers=([float]=1 [int64]=7 [bool]=9)
    echo "$1 { name: '$2' type { tensor_type { elem_type: ${numbers[$3]} shape { ${4:+dim { dim_value: $4 \}} } } } }"
}

# subgraph ATTRIBUTE GRAPH
subgraph() {
    echo "attribute { name: '$1' type: GRAPH g { name: '$1' $2 } }"
}

# test_data FILE NAME float|int64 VALUE...
test_data() {
    local -A numbers=([float]=1 [int64]=7)
    local IFS=,
    mkdir -p "$(dirname "$1")"
    protoc-c -I/usr/include --encode=onnx.TensorProto onnx/onnx.proto >"$1" \
        <<<"name: '$2' data_type: ${numbers[$3]} dims: $(($# - 3)) $3_data: [${*:4}]"
}

# Writes models into folders of their names. Each has one Div of the int64 `a` by the `b` that is given, in a place that
# is hard to reach.
# hidden_divisions A B
hidden_divisions() {
    local operands result external
    operands="$(initializer a "$1") $(initializer b "$2")"
    result=$(declared output y int64 1)
    mkdir branch loop function external sets
    model branch/model.onnx "$operands $result $(declared input c bool) $(node If c y "
        $(subgraph then_branch "$(node Add 'a a' t) $(declared output t int64 1)")
        $(subgraph else_branch "$(node Div 'a b' e) $(declared output e int64 1)")")"
    # Only the third turn divides by b.
    model loop/model.onnx "$operands $result $(initializer n 3) $(node Loop 'n - a' y "$(subgraph body "
        $(declared input i int64) $(declared input c bool) $(declared input v int64 1)
        initializer { name: 'all' data_type: 7 dims: 3 int64_data: [1, 1, $2] }
        $(node Gather 'all i' d) $(node Div 'v d' q) $(declared output c bool) $(declared output q int64 1)")")"
    model function/model.onnx "$(initializer a "$1") $result
        $(node F a y "domain: 'local' attribute { name: 'by' type: INT i: $2 }")" "opset_import { domain: 'local' version: 1 }
        functions { name: 'F' domain: 'local' input: 'p' output: 'q' attribute: 'by' opset_import { version: 14 }
            node { op_type: 'Constant' output: 'd' attribute { name: 'value_int' type: INT ref_attr_name: 'by' } }
            $(node Div 'p d' q) }"
    external="initializer { name: 'b' data_type: 7 dims: 1 data_location: EXTERNAL
        external_data { key: 'location' value: 'weights.bin' } external_data { key: 'offset' value: '8' } }"
    model external/model.onnx "$(initializer a "$1") $external $result $(node Div 'a b' q) $(node Max 'q q' y)"
    python3 -c 'import struct, sys; sys.stdout.buffer.write(struct.pack("<qq", 1, int(sys.argv[1])))' "$2" >external/weights.bin
    model sets/model.onnx "$(initializer a "$1") $(declared input b int64 1) $result $(node Div 'a b' y)"
    test_data sets/test_data_set_0/input_0.pb b int64 1
    test_data sets/test_data_set_1/input_0.pb b int64 "$2"
}

# Writes a model of (a - b) and then its Neg, with test data whose files are not in the order of the inputs.
# difference FOLDER LAST_EXPECTED_VALUE
difference() {
    mkdir -p "$1"
    model "$1/model.onnx" "$(declared input a float 2) $(declared input b float 2) $(declared output y float 2)
        $(node Sub 'a b' d) $(node Neg d y)"
    test_data "$1/test_data_set_0/input_0.pb" b float 1 2
    test_data "$1/test_data_set_0/input_1.pb" a float 10 20
    test_data "$1/test_data_set_0/output_0.pb" y float -9 "$2"
}

# tensor input|output NAME DIMENSION...: float, with a word for an open dimension
tensor() {
    local dims='' dim
    for dim in "${@:3}"; do
        [[ $dim == [0-9]* ]] && dims+="dim { dim_value: $dim } " || dims+="dim { dim_param: '$dim' } "
    done
    echo "$1 { name: '$2' type { tensor_type { elem_type: 1 shape { $dims } } } }"
}

# weight NAME ROWS COLUMNS: floats, which are written to the external file NAME.bin
weight() {
    python3 -c 'import array, random, sys
random.seed(1)
array.array("f", (random.uniform(-0.1, 0.1) for _ in range(int(sys.argv[1])))).tofile(sys.stdout.buffer)' $(($2 * $3)) >"$1.bin"
    echo "initializer { name: '$1' data_type: 1 dims: [$2, $3] data_location: EXTERNAL
        external_data { key: 'location' value: '$1.bin' } }"
}

# still_transpose INPUT OUTPUT: one that moves nothing, which ONNX Runtime wrongly fuses into a Gemm
still_transpose() {
    node Transpose "$1" "$2" "attribute { name: 'perm' type: INTS ints: [0, 1] }"
}
