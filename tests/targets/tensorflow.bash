# What the suites on TensorFlow's released binaries share.
# shellcheck disable=SC2034,SC2154

setup_file() {
    export OLD="${RANKLE_TF_OLD:-tensorflow@2.8.0}" NEW="${RANKLE_TF_NEW:-tensorflow@2.19.1}"
    export PATH="$RANKLE_BUILD/bin:$PATH"
    rankle install "$OLD"
    rankle install "$NEW"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

ROW='{"dtype": "float32", "shape": [4], "values": [1, 2, 3, 4]}'
ZERO='{"dtype": "int32", "shape": [], "fill": 0}'

# Writes case.json from an operator, its inputs, its attributes and further members.
write_case() {
    echo "{\"op\": \"tf::$1\", \"inputs\": [$2], \"attrs\": {${3:-}}${4:+, $4}}" >case.json
}

# Runs case.json on both releases; each result must satisfy the jq filter. The exit status is $2, or 0.
both_give() {
    for target in "$OLD" "$NEW"; do
        run "-${2:-0}" --separate-stderr rankle run case.json --target "$target" --json
        holds "$1" <<<"$output"
    done
}
