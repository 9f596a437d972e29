# What the tests of triage, verify and merge share. Every fault in them is injected.

bats_require_minimum_version 1.5.0
load ../holds

setup() {
    cases="$BATS_TEST_DIRNAME/../cli/cases"
    overrun=index-select-scalar-overrun
    export cases overrun
    mkdir "$BATS_TEST_TMPDIR/a folder"
    cd "$BATS_TEST_TMPDIR/a folder" || return
}

rankle() {
    "$RANKLE_BUILD/bin/rankle" "$@"
}

plugin() {
    echo "$RANKLE_BUILD/faults/$1/plugin.so"
}

# found FAULT DIR [OPTION...]: triages the fault's case into DIR.
found() {
    run -1 rankle triage "$cases/$1.json" --target "$(plugin "$1")" --out "${@:2}"
}

# Fails for a folder with no file, whose fingerprint could never change.
fingerprint() {
    (cd "$1" && find . -type f ! -name .lock -print0 | sort -z | xargs -0r sha256sum | grep .)
}
