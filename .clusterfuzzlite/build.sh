#!/bin/bash
# Builds a harness for each operator of $SRC/rankle, and leaves it in $OUT with its seeds, dictionary and options.
set -euo pipefail

source=$SRC/rankle
build=$WORK/rankle

# CMake reads CC, CXX, CFLAGS, CXXFLAGS and LIB_FUZZING_ENGINE only when it has no cache, and $WORK may be reused.
rm -rf "$build"
cmake -S "$source" -B "$build" -G Ninja -DRANKLE_HARNESSES=ON
cmake --build "$build"

for harness in "$build"/bin/*; do
    name=${harness##*/}
    mv "$harness" "$OUT/$name"
    cp "$source/dictionaries/$name.dict" "$OUT/$name.dict"
    zip --quiet --junk-paths - "$source/corpus/$name"/* >"$OUT/${name}_seed_corpus.zip"
    cp "$source/.clusterfuzzlite/harness.options" "$OUT/$name.options"
done
