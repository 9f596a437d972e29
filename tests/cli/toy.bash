# The example library, built outside the tree as a user's own would be.

# copy_toy PREFIX FOLDER: the example that PREFIX ships, with its two injected faults.
copy_toy() {
    cp -RL "$1/share/rankle/examples/toy" "$2"
    patch --silent -p1 -d "$2" -i injected-faults.patch
}

# build_project PREFIX SOURCES BUILD [CMAKE_OPTION...]
build_project() {
    cmake -G Ninja -S "$2" -B "$3" "-DCMAKE_PREFIX_PATH=$1" "${@:4}" && cmake --build "$3"
}

# findings CAMPAIGN FILTER: one sorted line for each finding, as a jq filter gives it.
findings() {
    jq --raw-output "$2" "$1"/findings/*/finding.json | sort
}
