#!/usr/bin/env bats
# The cache of installed targets, through a copy of Rankle that has a recipe for the toy.

bats_require_minimum_version 1.5.0

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export RANKLE_CACHE="$PWD/cache" PATH="$PWD/prefix/bin:$PATH"
    local toy=$RANKLE_BUILD/share/rankle/examples/toy recipe=prefix/share/rankle/targets/toy
    mkdir -p prefix/bin "$recipe" release/{bin,include,lib/python3/site-packages/toy}
    cp "$RANKLE_BUILD/bin/rankle" prefix/bin
    ln -s "$RANKLE_BUILD"/{lib,include} prefix
    cp "$toy/adapter.c" "$recipe"
    printf '%s\n' '[library]' title=Toy files=libtoy.so header=toy.h module=toy '[packages]' 'conda=toy={version}' \
        '[adapter]' script=targets/toy/export.py >"$recipe/target.ini"
    sed -i 's/^const rk_plugin/__attribute__((visibility("default"))) &/' "$recipe/adapter.c"
    cat >"$recipe/export.py" <<END
import socket, sys, tempfile
tempfile.mkdtemp()
with open(sys.argv[1] + "/exported.txt", "w") as out:
    for attempt in (socket.socket, lambda: open("$PWD/outside", "w")):
        try:
            attempt()
        except PermissionError:
            print("denied", file=out)
END

    cc -shared -fPIC -Wl,-soname,libtoy.so -o release/lib/libtoy.so "$toy/toy.c" -lm
    cp "$toy/toy.h" release/include
    touch release/lib/python3/site-packages/toy/__init__.py
    ln -s /usr/bin/python3 release/bin
    # No channel has the toy. The installer's fourth argument is the prefix.
    printf '#!/bin/sh\ncp -a "%s/release" "\0444"\n' "$PWD" >prefix/bin/micromamba
    chmod +x prefix/bin/micromamba
    echo '{"op": "onnx::Relu", "opset": 14, "inputs": [{"dtype": "float32", "shape": [5], "fill": 1}]}' >case.json
    run -0 rankle install toy@1
}

# mends FILE: after damage to the file, the next command makes it again, and the one after that makes nothing.
mends() {
    run -0 rankle run case.json --target toy@1
    [[ $output == *"is damaged, and is made again"* ]]
    [ -s "$1" ]
    run -0 --separate-stderr rankle run case.json --target toy@1
    [ -z "${stderr?}" ]
}

@test "a plug-in that is cut short, overwritten or removed is linked again" {
    local plugin=(cache/adapters/*/plugin.so)
    truncate --size 100 "${plugin[0]}"
    mends "${plugin[0]}"
    dd if=/dev/zero of="${plugin[0]}" bs=4096 seek=1 count=2 conv=notrunc status=none
    mends "${plugin[0]}"
    rm "${plugin[0]}"
    mends "${plugin[0]}"
    find cache/adapters/*/ -type f -exec truncate --size 0 {} +
    mends "${plugin[0]}"
}

@test "a damaged object, export or library is made again" {
    for file in cache/objects/*/object.o cache/{exports,adapters}/*/exported.txt cache/libraries/toy-1/lib/libtoy.so; do
        truncate --size 3 "$file"
        mends "$file"
    done
}

@test "a recipe's script runs in the sandbox, and leaves no temporary file" {
    [ "$(cat cache/adapters/*/exported.txt)" = $'denied\ndenied' ]
    [ ! -e outside ]
    [ "$(ls -A cache/exports/*/)" = $'.complete\nexported.txt' ]
}
