#!/usr/bin/env bats
# Targets that cannot be installed: each gives status 2 and one line that says why.

bats_require_minimum_version 1.5.0

setup() {
    rankle="$RANKLE_BUILD/bin/rankle"
    export RANKLE_CACHE="$BATS_TEST_TMPDIR/cache"
    cd "$BATS_TEST_TMPDIR" || return
}

# refused TARGET TEXT
refused() {
    local status=0
    "$rankle" install "$1" >out 2>err || status=$?
    cat err
    [ "$status" -eq 2 ] && [ ! -s out ] && [ "$(wc -l <err)" -eq 1 ] && grep -qF -- "$2" err
}

# A shared object that has a library's file name, and none of its code.
shared_object() {
    mkdir -p "$(dirname "$1")"
    echo 'int nothing;' | cc -shared -x c -o "$1" -
}

@test "an unknown name suggests the nearest, or lists them all" {
    refused pytoch@2.14.1 "did you mean 'pytorch'?"
    refused Kernal "did you mean 'kernels'?"
    refused qqqqqqqq@1 "kernels, onednn, onnxruntime, pytorch, tensorflow"
}

@test "aliases work in any letter case, and a library needs a release" {
    refused ORT "say which ONNX Runtime: onnxruntime@VERSION"
    refused Tf@ "say which TensorFlow"
    refused torch "say which PyTorch"
}

@test "kernels is always there, and has no versions" {
    run -0 "$rankle" install KERNELS
    refused kernels@1.0 "takes no version"
}

@test "an old version is refused before anything is fetched" {
    refused pytorch@1.9.0 "PyTorch 1.9.0 is an unsupported version"
    [ ! -e "$RANKLE_CACHE" ]
}

@test "without an installer, the error gives both ways on" {
    PATH=/nowhere run -2 "$rankle" install pytorch@2.14.1
    [[ $output == *"needs micromamba, mamba or conda"*"pytorch@PATH"* ]]
}

@test "a cache that cannot be made is named" {
    touch file
    RANKLE_CACHE="$PWD/file/cache" refused pytorch@2.14.1 "cannot write to the cache $PWD/file/cache"
}

@test "a missing path, library or header is named" {
    refused "pytorch@no such folder" "'no such folder' is not a version, 'system' or a path"
    mkdir "an [empty] prefix"
    refused "pytorch@an [empty] prefix" "there is no libtorch_cpu.so in $PWD/an [empty] prefix"
    shared_object "an [empty] prefix/lib/libtorch_cpu.so"
    refused "pytorch@an [empty] prefix" "there is no libc10.so"
    shared_object "an [empty] prefix/lib/libc10.so"
    refused "pytorch@an [empty] prefix" "PyTorch's headers are missing"
}

@test "an installation of an old version is refused" {
    shared_object old/lib/libonnxruntime.so.1.2.0
    refused ort@old "ONNX Runtime 1.2.0 is an unsupported version"
}

@test "a library for another architecture is refused" {
    shared_object lib/libonnxruntime.so
    # e_machine becomes EM_S390.
    printf '\026\000' | dd of=lib/libonnxruntime.so bs=1 seek=18 conv=notrunc status=none
    refused ort@. "built for another architecture"
}

@test "a plug-in must be a whole shared object with the entry point" {
    refused ./absent.so "No such file"
    echo text >text.so
    refused text.so "is not a shared library"
    shared_object other.so
    refused other.so "has no rk_plugin_entry"
    head -c 200 other.so >cut.so
    refused cut.so "truncated"
}

@test "a compiler's error is quoted, and leaves nothing half made" {
    shared_object broken/lib/libdnnl.so
    mkdir -p broken/include/oneapi/dnnl
    echo '#error this header is broken' >broken/include/oneapi/dnnl/dnnl.h
    run -2 "$rankle" install dnnl@broken
    [[ ${lines[-1]} == *"this header is broken"*"(see $RANKLE_CACHE/objects/"* ]]
    for folder in "$RANKLE_CACHE"/objects/*/; do
        [ ! -d "$folder" ] || [ -f "$folder/object.o" ]
    done
}
