# Runs .clusterfuzzlite/build.sh as OSS-Fuzz's builder does, on a copy of the sources.

checkout=$(realpath "$BATS_TEST_DIRNAME/../..")
export SRC="$BATS_FILE_TMPDIR/src" WORK="$BATS_FILE_TMPDIR/work"
moved="$BATS_FILE_TMPDIR/moved out"
export UBSAN_OPTIONS=silence_unsigned_overflow=1:print_stacktrace=1 AFL_QUIET=1

# build_for ENGINE SANITIZER leaves the harnesses in $moved, and the sources and $OUT gone from where they were.
build_for() {
    local flags="-O1 -fno-omit-frame-pointer -gline-tables-only -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION"
    local checks=array-bounds,bool,builtin,enum,function,integer-divide-by-zero,null,object-size,return
    checks+=,returns-nonnull-attribute,shift,signed-integer-overflow,unreachable,vla-bound,vptr
    case $2 in
    address) flags+=" -fsanitize=address -fsanitize-address-use-after-scope" ;;
    undefined) flags+=" -fsanitize=$checks,unsigned-integer-overflow -fno-sanitize-recover=$checks" ;;
    esac
    case $1 in
    libfuzzer) export CC=clang CXX=clang++ LIB_FUZZING_ENGINE=-fsanitize=fuzzer && flags+=" -fsanitize=fuzzer-no-link" ;;
    afl) export CC=afl-clang-fast CXX=afl-clang-fast++ LIB_FUZZING_ENGINE=/usr/lib/afl/libAFLDriver.a ;;
    esac
    export OUT="$BATS_FILE_TMPDIR/out" CFLAGS=$flags CXXFLAGS=$flags LDFLAGS=-fuse-ld=lld

    rm -rf "$SRC" "$moved"
    mkdir -p "$SRC/rankle" "$WORK" "$OUT"
    git -C "$checkout" ls-files -z --cached --others --exclude-standard |
        tar -C "$checkout" --null --ignore-failed-read -T - -c | tar -C "$SRC/rankle" -x
    cp "$SRC/rankle/.clusterfuzzlite/build.sh" "$SRC"
    local before
    before=$(find "$SRC" | sort)
    (cd "$SRC/rankle" && "$SRC/build.sh") >log 2>&1 || fails_with_log build.sh
    [ "$(find "$SRC" | sort)" = "$before" ]
    mv "$OUT" "$moved"
}

# afl_fuzz HARNESS SEEDS RUNS leaves its findings in afl/default.
afl_fuzz() {
    rm -rf afl
    env -u UBSAN_OPTIONS AFL_NO_UI=1 AFL_NO_AFFINITY=1 AFL_SKIP_CPUFREQ=1 AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1 \
        AFL_BENCH_UNTIL_CRASH=1 afl-fuzz -i "$2" -o afl -s 1 -E "$3" -t 10000 -- "$1" >log 2>&1 || fails_with_log "$1"
}

fails_with_log() {
    echo "$1"
    tail -n 40 log
    return 1
}

# Every operator has its four files, needs only the C and C++ runtimes, runs its seeds, and writes nothing.
every_harness_runs() {
    local file name before
    mv "$SRC" "$SRC.away"
    mv "$WORK" "$WORK.away"
    before=$(ls -lR --full-time "$moved")
    mkdir empty
    for file in "$checkout"/harnesses/ops/*.c; do
        name=$(basename "$file" .c)
        [ -s "$moved/$name.dict" ]
        [ -s "$moved/$name.options" ]
        [ "$(readelf -d "$moved/$name" | grep NEEDED | grep -cvE '\[(ld-linux.*|lib(c|m|gcc_s|stdc\+\+)\.so.*)\]')" = 0 ]
        unzip -q "$moved/${name}_seed_corpus.zip" -d "seeds-$name"
        (cd empty && "$@" "$moved/$name" "../seeds-$name") >log 2>&1 || fails_with_log "$name"
    done
    rmdir empty
    [ "$(ls -lR --full-time "$moved")" = "$before" ]
    mv "$SRC.away" "$SRC"
    mv "$WORK.away" "$WORK"
}

# with_fault PATCH COMMAND... runs the command with `harness` naming the harness of the patch's operator.
with_fault() {
    local patch=$1 name status=0
    shift
    name=$(sed -n 's/^Operator: //p' "$patch")
    patch --silent -p1 -d "$SRC/rankle" -i "$patch" || return
    cmake --build "$WORK/rankle" --target "harness-$name" >log || fails_with_log "$patch" || status=1
    ((status)) || harness="$WORK/rankle/bin/$name" "$@" || status=$?
    patch --silent -R -p1 -d "$SRC/rankle" -i "$patch" || return
    return "$status"
}
