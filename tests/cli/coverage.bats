#!/usr/bin/env bats
# rankle coverage, on the kernels.

bats_require_minimum_version 1.5.0
load ../holds

setup() {
  PATH="$RANKLE_BUILD/bin:$PATH"
  cd "$BATS_TEST_TMPDIR" || return
  mkdir -p campaign/corpus
}

# store NAME OP DTYPE
store() {
  mkdir -p "campaign/corpus/kernels/$1"
  echo "{\"op\": \"$2\", \"inputs\": [{\"dtype\": \"$3\", \"shape\": [2], \"fill\": 1}]}" \
    >"campaign/corpus/kernels/$1/$3.json"
}

@test "the shipped corpus covers 95% of the lines of kernels/" {
  cp -RL "$RANKLE_BUILD/share/rankle/corpus" campaign/corpus/kernels
  run -0 --separate-stderr rankle coverage campaign --json
  holds '.lines.covered >= 0.95 * .lines.total' <<<"$output"
  holds '[.operators[].deaths] | add == 0' <<<"$output"
  sources=("$BATS_TEST_DIRNAME"/../../kernels/*/*.c)
  holds "[.lines.files[].file | select(endswith(\".c\"))] | length == ${#sources[@]}" <<<"$output"
}

@test "each operator has its own functions, and none of the warm-up's" {
  store abs onnx::Abs int8
  store onnx::Softmax onnx::Softmax float32
  run -0 --separate-stderr rankle coverage campaign --json
  holds '.operators | keys == ["abs", "onnx::Softmax"]' <<<"$output"
  holds '.operators.abs | .cases == 1 and .blocks == ([.functions[].blocks] | add)' <<<"$output"
  holds '[.operators.abs.functions[].name] | index("rk_kernel_abs") and all(test("softmax|_min$") | not)' <<<"$output"
  holds '[.operators["onnx::Softmax"].functions[].name] | index("rk_softmax") and (index("rk_abs") | not)' <<<"$output"
  holds '.lines.files | map({(.file): .covered}) | add
    | .["kernels/reductions/softmax.c"] > 0 and .["kernels/shape/pad.c"] == 0' <<<"$output"
}

@test "a case that takes another path adds blocks and lines" {
  store abs onnx::Abs int8
  before=$(rankle coverage campaign --json)
  store abs onnx::Abs bool
  run -0 --separate-stderr rankle coverage campaign --json
  holds --argjson before "$before" \
    '.operators.abs.blocks > $before.operators.abs.blocks and .lines.covered > $before.lines.covered' <<<"$output"
}

@test "the text names functions and missed lines, and the campaign is left as it was" {
  store abs onnx::Abs int8
  before=$(find . | sort)
  run -0 rankle coverage campaign
  [[ $output == "abs: 1 cases reach "*" rk_kernel_abs"*"kernels/shape/pad.c "*" 0.0%  missed: "*"all of kernels/"* ]]
  [ "$(find . | sort)" = "$before" ]
}

@test "a folder with no corpus for the target is refused in one line" {
  run -2 rankle coverage absent
  [[ $output == *"absent: there is no corpus for kernels" ]]
  mkdir campaign/corpus/onnxruntime@1.24.2
  run -2 rankle coverage campaign
  [[ ${#lines[@]} == 1 && $output == *"try --target onnxruntime@1.24.2" ]]
  run -2 rankle coverage
}

@test "a file that is no Case gives status 2, and so does a corpus with no Case" {
  mkdir -p campaign/corpus/kernels/abs
  run -2 rankle coverage campaign
  [[ $output == *"there is no corpus for kernels"* ]]
  store abs onnx::Abs int8
  echo "no Case" >campaign/corpus/kernels/abs/note
  run -2 rankle coverage campaign
  [[ $output == *"abs/note: "*"abs: 1 cases reach "* ]]
}

@test "a Case that meets an injected fault gives status 1" {
  fault=gru-block-cell-rank-abort
  mkdir -p "campaign/corpus/$fault/gru_block_cell"
  cp "$BATS_TEST_DIRNAME/cases/$fault.json" "campaign/corpus/$fault/gru_block_cell"
  run -1 rankle coverage campaign --target "$RANKLE_BUILD/faults/$fault/plugin.so"
  [[ $output == *"$fault.json: it fails: "* ]]
}
