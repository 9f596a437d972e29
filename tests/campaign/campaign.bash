# What the tests of `rankle fuzz` share. Every fault in them is injected.

bats_require_minimum_version 1.5.0
load ../holds

setup() {
    export PATH="$RANKLE_BUILD/bin:$PATH"
    mkdir "$BATS_TEST_TMPDIR/a folder"
    cd "$BATS_TEST_TMPDIR/a folder" || return
}

teardown() {
    if [[ -n ${started:-} ]]; then
        kill -KILL "$started" 2>/dev/null || true
    fi
}

plugin() {
    echo "$RANKLE_BUILD/faults/$1/plugin.so"
}

described() {
    find "$BATS_TEST_DIRNAME/../../harnesses/ops" -name '*.c' | wc -l
}

# Starts a command in the background, with its id in $started. Job control leaves Ctrl-C able to reach it.
start() {
    set -m
    "$@" >started.out 2>started.err 3>&- &
    started=$!
    set +m
}

# Waits, for two minutes at most, until a command succeeds.
await() {
    for _ in {1..1200}; do
        "$@" && return
        sleep 0.1
    done
    return 1
}

exists() {
    compgen -G "$1" >/dev/null
}

# Whether no process has this test's folder on its command line or as its working folder.
nothing_runs_here() {
    local process
    for process in /proc/[0-9]*; do
        [[ $(readlink "$process/exe") == "$RANKLE_BUILD"/* || $(readlink "$process/exe") == */afl-fuzz ]] || continue
        [[ $(readlink "$process/cwd") != "$PWD"* ]] || return 1
    done
}
