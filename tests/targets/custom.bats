#!/usr/bin/env bats
# --load, with the operators in custom/, whose faults are injected.

bats_require_minimum_version 1.5.0
load ../holds
load ../cli/toy

setup() {
    export PATH="$RANKLE_BUILD/bin:$PATH"
    libraries="${RANKLE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/rankle}/libraries"
    cd "$BATS_TEST_TMPDIR" || return
    sources=sources
    cp -R "$BATS_TEST_DIRNAME/custom" "$sources"
}

# for_onnxruntime FILE [FLAG...]
for_onnxruntime() {
    rankle install onnxruntime@1.24.2
    cc -g -O1 -shared -fPIC -I "$libraries/onnxruntime-1.24.2/include/onnxruntime/core/session" "$sources/onnxruntime.c" -o "$@"
}

# The command that the only finding of a campaign gives must fail.
fails_by_itself() {
    (cd "$1"/findings/* && ! sh -c "$(jq -r .command finding.json)")
}

@test "ONNX Runtime: attributes are found, and the fault is one finding with a script" {
    mkdir 'my "own"'
    for_onnxruntime 'my "own"/ops.so'
    target=(--target onnxruntime@1.24.2 --load 'my "own"/ops.so')
    rankle ops Rotate "${target[@]}" --json >rotate.json
    holds '.loaded and (.schema.attrs | map([.name, .type, (.flags | index("optional") != null)])) ==
           [["shift", "int", false], ["gain", "float", true]]' rotate.json
    run -1 rankle fuzz "${target[@]}" --runs 500 --seed 1 --out out --list-blocks blocks
    [ "$(findings out '[.signature, .reproduced] | @tsv')" = $'invalid access in slide (onnxruntime.c)\ttrue' ]
    holds '.operators | keys == ["org.example::Rotate", "org.example::Slide"] and all(.accepted > 100)' out/stats.json
    grep '^ops.so+' blocks
    fails_by_itself out
    grep -F 'register_custom_ops_library("path/to/ops.so")' out/findings/*/issue.md
    run -1 grep -F -e "$PWD" -e microsoft out/findings/*/issue.md

    run -1 rankle verify out "${target[@]}"
    run -2 rankle verify out --target onnxruntime@1.24.2
    run rankle fuzz onnx::Identity --target onnxruntime@1.24.2 --runs 10 --seed 1 --out out
    [ "$(findings out .state)" = open ]
}

@test "a build with AddressSanitizer works, by either compiler" {
    for compiler in gcc clang; do
        cc() { "$compiler" "$@"; }
        for_onnxruntime "$compiler.so" -fsanitize=address
        run -1 rankle fuzz Slide --target onnxruntime@1.24.2 --load "$compiler.so" --runs 100 --seed 1 --out "$compiler"
        [ "$(findings "$compiler" '[.kind, .reproduced] | @tsv')" = $'out-of-bounds\ttrue' ]
        grep AddressSanitizer "$compiler"/findings/*/log.txt
    done
    fails_by_itself clang
}

# refused TARGET FILE TEXT
refused() {
    local status=0
    rankle fuzz --target "$1" --load "$2" --out out 2>said || status=$?
    cat said
    [[ $status == 2 && $(tail -n 1 said) == *"$2"*"$3"* && ! -e out ]]
}

@test "a file that does not load, is for another version or registers nothing is named" {
    for_onnxruntime later.so -DVERSION=999
    for_onnxruntime none.so -DNO_OPERATORS
    echo 'void gone(void); void (*use)(void) = gone;' | cc -shared -fPIC -x c - -o other.so
    echo 'int nothing;' | cc -shared -x c - -o empty.so
    echo '__attribute__((constructor)) void die(void) { __builtin_trap(); }' | cc -shared -fPIC -x c - -o dies.so
    echo text >text.so
    refused ort@1.24.2 later.so 'built for another version of the library: it needs 1.999'
    refused ort@1.24.2 none.so 'registers no operator'
    refused ort@1.24.2 absent.so 'No such file'
    refused ort@1.24.2 text.so 'is not a shared library'
    refused ort@1.24.2 dies.so ''
    for target in ort@1.24.2 pytorch@system tf@2.19.1; do
        refused "$target" other.so 'built for another version'
        refused "$target" empty.so 'registers no operator'
    done
    run -2 rankle fuzz --load empty.so
    [[ $output == *'takes no custom operators'* ]]
}

@test "PyTorch: each fault is one finding, in an extension that is a Python module too" {
    echo 'extern void *PyErr_Occurred(void), *PyExc_ValueError; void *python[] = {PyErr_Occurred, &PyExc_ValueError};' >module.c
    cc -fPIC -c module.c
    c++ -std=c++17 -shared -fPIC "$sources/pytorch.cc" module.o -o ops.so -ltorch_cpu -lc10
    run -1 rankle fuzz --target pytorch@system --load ops.so --runs 1500 --seed 1 --out out
    findings out '[.op, .difference // "access", .reproduced] | @tsv' | sed 's/column\t[a-z]*/column\taccess/' >found
    printf 'faulty::%s\t%s\ttrue\n' column access doubled 'write to x' flat 'alias of x' meta_dtype 'Meta dtype' \
        meta_shape 'Meta shape' twins 'aliased results' | diff - found
    holds '.operators | length == 11 and all(.accepted > 20)' out/stats.json
    run -2 rankle fuzz on_gpu --target pytorch@system --load ops.so --out out
    [[ $output == *'has no CPU kernel'* ]]
}

@test "TensorFlow: the fault is one finding with a script" {
    rankle install tensorflow@2.19.1
    prefix="$libraries/tensorflow-2.19.1"
    packages=("$prefix"/lib/python3.1?/site-packages)
    c++ -w -std=c++17 -DNDEBUG -shared -fPIC -I "${packages[0]}/tensorflow/include" -I "$prefix/include" \
        "$sources/tensorflow.cc" -o ops.so -L "$prefix/lib" -l:libtensorflow_framework.so.2
    run -1 rankle fuzz --target tensorflow@2.19.1 --load ops.so --runs 1500 --seed 1 --out out
    [ "$(findings out '[.signature, .reproduced] | @tsv')" = $'invalid access in LaggedDifference::Compute\ttrue' ]
}

@test "torchvision's convolution, with 14 arguments that must agree, gets a call accepted, also after another operator has" {
    files=(/usr/lib/python3/dist-packages/torchvision/_C*.so)
    rankle fuzz nms deform_conv2d --target pytorch@system --load "${files[0]}" --runs 6000 --seed 1 --out out --fail-on none --oracles none
    holds '.operators[] | .accepted > 0' out/stats.json
}
