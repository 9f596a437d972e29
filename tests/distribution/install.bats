#!/usr/bin/env bats
# Installations and an unpacked .deb, used by an ordinary user from folders with a space in their names.

bats_require_minimum_version 1.5.0
load ../holds

setup_file() {
    # Bats's own folders are closed to other users.
    place=$(mktemp -d "${TMPDIR:-/tmp}/rankle test.XXXXXX")
    checkout=$(realpath "$BATS_TEST_DIRNAME/../..")
    export checkout place installed="$place/installed here" unpacked="$place/unpacked here"
    cmake --install "$RANKLE_BUILD" --prefix "$place/before moving"
    mv "$place/before moving" "$installed"
    cpack --config "$RANKLE_BUILD/CPackConfig.cmake" -B "$BATS_FILE_TMPDIR"
    dpkg-deb -x "$BATS_FILE_TMPDIR"/rankle_*.deb "$unpacked"
    cp "$RANKLE_BUILD/faults/index-select-scalar-overrun/plugin.so" "$place/injected fault.so"
    chmod a+rx "$place" "$place/injected fault.so"
}

teardown_file() {
    rm -rf "$place"
}

setup() {
    mkdir -m 777 "$place/home $BATS_TEST_NUMBER"
    cd "$place/home $BATS_TEST_NUMBER" || return
}

as_user() {
    local drop=()
    ((EUID != 0)) || drop=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
    "${drop[@]}" env -i PATH=/usr/bin:/bin HOME="$PWD" "$@"
}

# works_from PREFIX
works_from() {
    as_user "$1/bin/rankle" fuzz index_select --runs 3000 --seed 1 --out "a campaign"
    holds '.operators[] | .accepted > 500' "a campaign/stats.json"
    [ "$(stat -c %u "a campaign")" != 0 ]
    as_user "$1/bin/rankle" fuzz index_select --engine afl --runs 3000 --seed 1 --out "with afl"
    holds '.operators[] | .accepted > 500' "with afl/stats.json"
    run -1 as_user "$1/bin/rankle" fuzz index_select --target "$place/injected fault.so" --runs 50000 --seed 1 \
        --stop-after 1 --out "100% faulty"
    holds '.kind == "out-of-bounds" and .reproduced' "100% faulty"/findings/*/finding.json
    as_user "$1/bin/rankle" report "100% faulty"
    grep -q index_select "100% faulty/report.html"
}

# completes WORD... prints what is offered for the last word.
completes() {
    # shellcheck source=scripts/completion.bash
    source "$installed/share/bash-completion/completions/rankle"
    COMP_WORDS=(rankle "$@") COMP_CWORD=$#
    PATH="$installed/bin:$PATH" _rankle rankle || :
    echo "${COMPREPLY[*]}"
}

@test "an installation fuzzes, and checks a reproducer, after it is moved" {
    works_from "$installed"
}

@test "the .deb fuzzes, and checks a reproducer" {
    works_from "$unpacked/usr"
}

@test "a clone installs, and the installation works when the clone is gone" {
    git clone --quiet --depth 1 "file://$checkout" "a clone"
    env -u MAKEFLAGS -u MAKELEVEL make -C "a clone" install SETUP=no PREFIX="$PWD/from a clone" | tail
    rm -rf "a clone"
    works_from "$PWD/from a clone"
}

@test "an installation has all that the build folder shares, and no link back" {
    diff <(cd "$RANKLE_BUILD" && find -L include share lib/rankle -type f | sort) \
        <(cd "$installed" && find include share lib/rankle -type f | grep -vE '^share/(doc|bash-completion)/' | sort)
    [ -z "$(find "$installed" "$unpacked" -type l)" ]
    run -1 grep -rIlF -e "$RANKLE_BUILD" -e "$checkout" "$installed"
    run -0 readelf -d "$installed/bin/rankle" "$installed"/lib/rankle/*worker* "$installed"/lib/rankle/*.so
    run -1 grep -E 'R(UN)?PATH.*[:[]/' <<<"$output"
}

@test "the .deb names its libraries and the compilers that it runs" {
    run -0 dpkg-deb --field "$BATS_FILE_TMPDIR"/rankle_*.deb Depends
    for package in clang g++ libclang-rt-dev libglib2.0-0 libjson-c libdw1 libseccomp2; do
        [[ $output == *"$package"* ]]
    done
    dpkg-checkbuilddeps -d "$output" /dev/null
}

@test "pkg-config's flags build a harness from the installed files" {
    export PKG_CONFIG_PATH="$installed/lib/pkgconfig"
    [ "rankle $(pkg-config --modversion rankle)" = "$("$installed/bin/rankle" --version)" ]
    pkg-config --cflags --libs rankle-standalone | xargs clang -fsanitize=fuzzer -o harness \
        -DRANKLE_VERSION='"0"' -DRK_HARNESS_OPERATOR='"min"' "$installed/share/rankle/standalone/entry.c" \
        "$checkout/targets/kernels/plugin.c"
    ./harness -runs=1000 -seed=1
}

@test "the man page has every command and option, and no fault of markup" {
    run -0 --separate-stderr env MANWIDTH=200 LC_ALL=C.UTF-8 man --warnings -M "$unpacked/usr/share/man" rankle
    [ -z "${stderr?}" ]
    commands=$(completes "" | tr ' ' '\n' | grep -v '^-')
    for command in $commands; do
        [[ $output == *"rankle $command [OPTION...]"* ]]
        options=$(completes "$command" -- | grep -e --help)
        for option in $options; do
            [[ $option == --help || $output == *"$option"* ]]
        done
    done
    [[ $output == *"--shard=I/N"* ]]
}

@test "completion offers commands, options, their values and operators" {
    [ "$(completes fu)" = fuzz ]
    [ "$(completes fuzz --eng)" = --engine ]
    [ "$(completes fuzz --engine a)" = afl ]
    [ "$(completes fuzz --engine = a)" = afl ]
    [ "$(completes run --target py)" = pytorch@ ]
    [ "$(completes fuzz --no-seeds index_)" = index_select ]
    [ "$(completes fuzz --out index_)" = "" ]
}
