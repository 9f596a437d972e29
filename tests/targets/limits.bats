#!/usr/bin/env bats
# Released libraries under the limit on address space that is usual on clusters.

bats_require_minimum_version 1.5.0
load ../holds

setup() {
    export PATH="$RANKLE_BUILD/bin:$PATH"
    cd "$BATS_TEST_TMPDIR" || return
}

limited() (
    ulimit -v 16000000 && exec "$@"
)

@test "ONNX Runtime's overrun in Min is found, and reproduced with telemetry off" {
    local target=${RANKLE_ORT_OLD:-onnxruntime@1.16.3}
    rankle install "$target"
    echo '{"op": "onnx::Min", "opset": 13, "inputs": [
      {"dtype": "float16", "shape": [2, 1], "fill": 1}, {"dtype": "float16", "shape": [1], "fill": 1}]}' >case.json
    run -1 limited rankle triage case.json --target "$target" --out out
    holds '.kind == "out-of-bounds" and .reproduced and (.command | contains("ORT_DISABLE_TELEMETRY=1"))' \
        out/findings/*/finding.json
    run -1 limited rankle verify out --target "$target"
    local script scripts
    mapfile -t scripts < <(grep -l '^import onnxruntime' "$RANKLE_BUILD"/share/rankle/targets/onnxruntime/*.in)
    for script in out/findings/*/repro.py "${scripts[@]}"; do
        sed '/^import onnxruntime/q' "$script" | grep -Fx 'os.environ["ORT_DISABLE_TELEMETRY"] = "1"'
    done
}

@test "TensorFlow is fuzzed with coverage" {
    local target=${RANKLE_TF_NEW:-tensorflow@2.19.1}
    rankle install "$target"
    run -0 limited rankle fuzz add --target "$target" --runs 200 --seed 1 --out out
    holds '[.. | .blocks? | numbers] | max > 1000' out/stats.json
}
