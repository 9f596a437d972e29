#!/usr/bin/env bats
# Code under test reaches neither a loopback listener nor a file outside its campaign. Both are this test's own.

load campaign

listen() {
    exec python3 -c '
import socket
server = socket.create_server(("127.0.0.1", 0))
print(server.getsockname()[1], flush=True)
for _ in range(100):
    server.accept()[0].close()
    print("connected", flush=True)'
}

@test "the sandbox holds in replays, fuzzing, triage and the check of a reproducer" {
    start listen
    await test -s started.out
    ESCAPE_PORT=$(head -n 1 started.out)
    export ESCAPE_PORT ESCAPE_FILE="$PWD/outside"
    : >outside
    local target="$RANKLE_BUILD/tests/escaping-plugin.so"

    for engine in libfuzzer afl; do
        run -1 rankle fuzz abs --target "$target" --engine "$engine" --no-seeds --seed 1 --runs 500 --out "$engine"
        holds '.kind == "abort" and .reproduced' "$engine"/findings/*/finding.json
    done
    run -1 rankle run libfuzzer/findings/*/case.json --target "$target"
    run -1 rankle triage libfuzzer/findings/*/case.json --target "$target" --out triaged
    [[ ! -s outside ]]
    run -1 grep connected started.out

    # Outside the sandbox the same code reaches both, so the checks above can fail.
    clang -w -I "$RANKLE_BUILD/include" triaged/findings/*/repro.c "$target" -L "$RANKLE_BUILD/lib" \
        -lrankle-plugin -lrankle-kernels -lm -o repro
    run ! ./repro
    grep escaped outside
    await grep connected started.out
}

build_needy() {
    clang -shared -fPIC -g -fopenmp -o needy.so -I "$RANKLE_BUILD/include" "$BATS_TEST_DIRNAME/needy_plugin.c" \
        -L "$RANKLE_BUILD/lib" -lrankle-plugin -lrankle-kernels -lm
    mkdir temporary
    export TMPDIR="$PWD/temporary" OMP_WAIT_POLICY=passive
}

@test "OpenMP, temporary files and named shared memory are no finding, and leave nothing" {
    build_needy
    for engine in libfuzzer afl; do
        run -0 rankle fuzz --target ./needy.so --engine "$engine" --seed 1 --runs 200 --out "$engine"
        holds '[.. | .accepted? | numbers] | add > 0' "$engine/stats.json"
    done
    rmdir temporary
}

@test "a reproducer has them too" {
    build_needy
    echo '{"op": "onnx::Relu", "opset": 14, "inputs": [{"dtype": "float32", "shape": [3], "fill": 1}]}' >case.json
    NEEDY_FAULT=1 run -1 rankle triage case.json --target ./needy.so --out out
    holds '.kind == "out-of-bounds" and .reproduced' out/findings/*/finding.json
    rmdir temporary
}
