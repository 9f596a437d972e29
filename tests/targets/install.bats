#!/usr/bin/env bats
# The cache and the layouts of NAME@PATH, with the real ONNX Runtime, whose adapter builds quickly.

bats_require_minimum_version 1.5.0
load ../holds

setup() {
    rankle="$RANKLE_BUILD/bin/rankle"
    "$rankle" install onnxruntime@1.24.2
    prefix="${RANKLE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/rankle}/libraries/onnxruntime-1.24.2"
    export RANKLE_CACHE="$BATS_FILE_TMPDIR/a cache"
    cd "$BATS_TEST_TMPDIR" || return
    echo '{"op": "onnx::Neg", "opset": 13, "inputs": [{"dtype": "int32", "shape": [1], "fill": 7}]}' >case.json
}

computes() {
    "$rankle" run case.json --target "$1" --json | holds '.status == "ok" and (.outputs[0] | .fill // .values[0]) == -7'
}

@test "processes that install at once build each part once, and later ones build nothing" {
    "$rankle" install "ort@$prefix" 2>first &
    "$rankle" install "ort@$prefix" 2>second
    wait $!
    [ "$(cat first second | grep -c '^Compiling onnxruntime/plugin.c')" -eq 1 ]
    [ "$(cat first second | grep -c '^Linking')" -eq 1 ]
    computes "ort@$prefix/lib/libonnxruntime.so" 2>third
    [ ! -s third ]
}

@test "a folder that was left unfinished is made again" {
    "$rankle" install "ort@$prefix"
    for folder in "$RANKLE_CACHE"/adapters/*/; do
        rm "$folder/.complete"
        truncate --size 100 "$folder/plugin.so"
    done
    computes "ort@$prefix"
}

@test "a copy of Rankle shares the cache, and builds only what differs" {
    "$rankle" install "ort@$prefix"
    mkdir -p copy/bin copy/lib
    cp "$rankle" copy/bin
    cp -rL "$RANKLE_BUILD"/lib/{*.a,rankle} copy/lib
    cp -rL "$RANKLE_BUILD/include" "$RANKLE_BUILD/share" copy
    copy/bin/rankle install "ort@$prefix" 2>same
    [ ! -s same ]
    echo 'int rk_added;' >>copy/share/rankle/targets/onnxruntime/plugin.c
    copy/bin/rankle install "ort@$prefix" 2>changed
    [ "$(cut -d' ' -f1 changed | xargs)" = "Compiling Linking" ]
}

@test "an environment with only the Python package installs and fuzzes" {
    conda=$(command -v micromamba mamba conda | head -n 1)
    "$conda" create -q -y -p "$PWD/only" --override-channels -c conda-forge 'onnxruntime=1.26.0=*cpu'
    [ -z "$(find only -name 'onnxruntime_c_api.h' -o -name 'onnx-*.dist-info')" ]
    computes ort@only
    computes "ort@$(echo only/lib/python3.1?/site-packages)"
    "$rankle" fuzz onnx::Mish com.microsoft::QuickGelu --target ort@only --runs 300 --seed 1 --out out --fail-on none
    holds '.operators | length == 2 and all(.compared > 10 and .blocks > 100)' out/stats.json
    jq '.expected = [{dtype: "int32", shape: [1], fill: 8}]' case.json >call.json
    jq '{opset, tensors: {x: .inputs[0]}, expected, nodes: [{op, inputs: ["x"], outputs: ["t"]}, {op, inputs: ["t"], outputs: ["y"]}]}' \
        call.json >graph.json
    run -1 "$rankle" triage call.json graph.json --target ort@only --out wrong
    jq -s . wrong/findings/*/finding.json | holds 'length == 2 and all(.reproduced)'
}

@test "latest is a release by number, and needs no package for C" {
    "$rankle" install onnxruntime@LATEST --json >installed.json
    holds '.target == "onnxruntime@" + .version and (.version | split(".")[1] | tonumber) >= 26' installed.json
    computes "$(jq -r .target installed.json)"
}

@test "a version that does not exist is named" {
    run -2 "$rankle" install onnxruntime@1.999.0
    [[ ${lines[-1]} == *"cannot install ONNX Runtime 1.999.0"* ]]
    [ ! -e "$RANKLE_CACHE/libraries/onnxruntime-1.999.0" ]
}
