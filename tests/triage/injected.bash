# Commands on the plug-in that injected.c makes.

target=$RANKLE_BUILD/tests/injected/plugin.so

# write_case OP SHAPE
write_case() {
    echo "{\"op\": \"onnx::$1\", \"opset\": 13, \"inputs\": [{\"dtype\": \"float32\", \"shape\": [$2], \"fill\": 2}]}" >case.json
}

triage() {
    rankle triage case.json --target "$target" --out out "$@"
}

fuzz() {
    rankle fuzz relu --target "$target" --no-seeds --seed 1 --out out "$@"
}
