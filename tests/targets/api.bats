#!/usr/bin/env bats
# The adapter declares ONNX Runtime's C API itself.

# layout HEADER: each function's place, each constant's value and each member's offset, as HEADER has them.
layout() {
    local own=targets/onnxruntime/api.h name
    {
        printf '#include "%s"\n#include <stddef.h>\n#include <stdio.h>\nint main(void) {\n' "$1"
        printf '%s\n' '#define RK_ORT_FUNCTION(place, result, name, ...) {'\
' result (*typed)(__VA_ARGS__) = ((OrtApi){0}).name; printf(#name " %zu\n", offsetof(OrtApi, name)); }' \
            '#include "targets/onnxruntime/api.def"'
        grep -oP '\b(?!RK_)\w+(?= = \d)' "$own" | while read -r name; do
            printf 'printf("%s %%d\\n", %s);\n' "$name" "$name"
        done
        grep -oP '\(\*\KGet\w+(?=\)\(const OrtCustomOp)' "$own" | while read -r name; do
            printf 'printf("%s %%zu\\n", offsetof(OrtCustomOp, %s));\n' "$name" "$name"
        done
        echo '}'
    } | cc -Werror=incompatible-pointer-types -I. -x c - -o "$BATS_TEST_TMPDIR/layout"
    "$BATS_TEST_TMPDIR/layout"
}

@test "its functions, constants and members are where the library's header has them" {
    "$RANKLE_BUILD/bin/rankle" install onnxruntime@1.24.2
    prefix="${RANKLE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/rankle}/libraries/onnxruntime-1.24.2"
    layout targets/onnxruntime/api.h >"$BATS_TEST_TMPDIR/own"
    layout "$prefix/include/onnxruntime/core/session/onnxruntime_c_api.h" >"$BATS_TEST_TMPDIR/theirs"
    diff "$BATS_TEST_TMPDIR/own" "$BATS_TEST_TMPDIR/theirs"
    [ "$(grep -c '^Run \|^ORT_ENABLE_ALL \|^GetStartVersion ' "$BATS_TEST_TMPDIR/own")" -eq 3 ]
}
