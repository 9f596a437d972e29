# The example library, with a fault injected into it as each test needs.

# toy [CODE [CODE]]: builds ./toy.so, with the first CODE at the start of toy_relu, and the second of toy_softmax.
toy() {
    local sources="$RANKLE_BUILD/share/rankle/examples/toy" flags line
    read -ra flags < <(PKG_CONFIG_PATH="$RANKLE_BUILD/lib/pkgconfig" pkg-config --cflags --libs rankle)
    while IFS= read -r line; do
        printf '%s\n' "$line"
        case $line in
        'void toy_relu('*) printf '%s\n' "${1:-}" ;;
        'void toy_softmax('*) printf '%s\n' "${2:-}" ;;
        esac
    done <"$sources/toy.c" >toy.c
    cc -g -shared -fPIC -include stdlib.h -I "$sources" -o toy.so "${ADAPTER:-$sources/adapter.c}" toy.c "${flags[@]}"
}

fuzz_toy() {
    rankle fuzz --target ./toy.so --seed 1 --no-seeds --out out "$@"
}

# relu_case SIZE [MORE MEMBERS]
relu_case() {
    echo "{\"op\": \"relu\", \"inputs\": [{\"dtype\": \"float32\", \"shape\": [$1], \"fill\": 1}]${2:+, $2}}"
}

export OVERRUN='if (count % 4 == 3) y[count] = 0;'
