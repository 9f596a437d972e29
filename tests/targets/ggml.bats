#!/usr/bin/env bats
# The tutorial on ggml, from conda-forge's llama.cpp.

bats_require_minimum_version 1.5.0
load ../holds
load ../cli/toy

setup_file() {
    export PATH="$RANKLE_BUILD/bin:$PATH" GGML="$RANKLE_BUILD/ggml"
    local conda
    conda=$(command -v micromamba mamba conda | head -n 1)
    [ -e "$GGML/include/ggml.h" ] ||
        "$conda" create -q -y -p "$GGML" --override-channels -c conda-forge --no-deps 'llama.cpp=9222=cpu*'
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp -RL "$RANKLE_BUILD/share/rankle/examples/ggml" sources
}

@test "rms_norm and rope give known values, and a sweep compares results and finds nothing" {
    build_project "$RANKLE_BUILD;$GGML" sources build
    echo '{"op": "ggml::rms_norm", "attrs": {"eps": 3.5},
           "inputs": [{"dtype": "float32", "shape": [1, 1, 2], "values": [3, 4]}]}' >norm.json
    rankle run norm.json --target build/rankle/ggml.so --json >result.json
    holds '.outputs[0].values == [0.75, 1]' result.json
    echo '{"op": "rope", "attrs": {"n_dims": 2, "mode": 0},
           "inputs": [{"dtype": "float32", "shape": [1, 1, 2], "values": [1, 0]},
                      {"dtype": "int32", "shape": [1], "values": [1]}]}' >rope.json
    rankle run rope.json --target build/rankle/ggml.so --json >result.json
    holds '.outputs[0].values | ((.[0] - (1 | cos)) | fabs) + ((.[1] - (1 | sin)) | fabs) < 1e-6' result.json

    run -0 rankle fuzz --target build/rankle/ggml.so --runs 5000 --seed 1 --out out
    holds '.operators | length == 2 and all(.compared > 100 and .blocks > 20 and .deaths == 0)' out/stats.json
}

@test "where its asserts are not declared as rejections, each is a finding of its own" {
    sed -i 's/\.asserts_reject = true/0/' sources/adapter.c
    build_project "$RANKLE_BUILD;$GGML" sources build
    run -1 rankle fuzz --target build/rankle/ggml.so --runs 5000 --seed 1 --out out
    [ "$(findings out '.signature | sub(".*: "; "")')" = $'eps >= 0.0f\nn_dims % 2 == 0' ]
}
