#!/bin/bash
# usage: scripts/onnx_tests.sh BUILD_FOLDER MAY_INSTALL
# Prints the folder of ONNX's node tests, or nothing if there is none. RANKLE_ONNX_TESTS may name a folder or an
# archive of one. Otherwise, unless MAY_INSTALL is "no", they are taken from conda-forge's onnx package.
set -euo pipefail

readonly RELEASE=1.22.0
store="$(realpath "$1")/onnx-tests"
given=${RANKLE_ONNX_TESTS:-}
conda=$(command -v micromamba mamba conda | head -n 1 || true)

unpack() {
    mkdir "$1"
    tar -xf "$given" -C "$1" --strip-components=1 --no-same-owner
}

fetch() {
    "$conda" create -q -y -p "$1.package" --no-deps --override-channels -c conda-forge "onnx=$RELEASE" >&2 || {
        echo "ONNX's node tests could not be fetched, and are skipped; RANKLE_ONNX_TESTS may name a copy" >&2
        exit 0
    }
    local copies=("$1.package"/lib/python*/site-packages/onnx/backend/test/data/node)
    mv "${copies[0]}" "$1"
    rm -rf "$1.package"
}

# made_once NAME FUNCTION
made_once() {
    if [ ! -d "$store/$1" ]; then
        rm -rf "$store"/partial*
        mkdir -p "$store"
        "$2" "$store/partial"
        mv "$store/partial" "$store/$1"
    fi
    echo "$store/$1"
}

if [ -f "$given" ]; then
    made_once "$(sha256sum <"$given" | cut -c -16)" unpack
elif [ -n "$given" ]; then
    realpath -e "$given"
elif [ -d "$store/$RELEASE" ] || [[ -n $conda && $2 != no ]]; then
    made_once "$RELEASE" fetch
fi
