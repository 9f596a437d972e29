#!/bin/bash
# usage: scripts/lint.sh BUILD_FOLDER [CHECK...]
# Runs the checks named, or all of them. With CI=true a check that cannot run is a failure.
set -uo pipefail

build=$(realpath "$1")
shift
cd "$(dirname "$0")/.." || exit

readonly SKIPPED=77
cache=${RANKLE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/rankle}
conda=$(command -v micromamba mamba conda | head -n 1)

# Runs a command on the files of the project that match a pattern, given as an extended regular expression.
on_files() {
    local pattern=$1
    shift
    git ls-files -z --cached --others --exclude-standard | grep -zE "$pattern" | xargs -0 "$@"
}

needs_conda() {
    [ -n "$conda" ] && return
    echo "it needs micromamba, mamba or conda on PATH"
    return $SKIPPED
}

# The compiler's own warnings are among the checks. The bound on the analyzer's paths keeps this to minutes.
# One file to a process: with more, the analyzer now and then takes an unrelated call for va_start.
tidy=(-n 1 -P "$(nproc)" clang-tidy --quiet --checks='clang-diagnostic-*'
    --header-filter='/(campaign|case|cli|findings|harnesses|host|kernels|probes|targets|tests|triage)/.*\.h$'
    --extra-arg=-fno-caret-diagnostics --extra-arg=-Xclang --extra-arg=-analyzer-config --extra-arg=-Xclang
    --extra-arg=max-nodes=10000)

# tidy_apart PATTERN FLAG... is for the files that CMake does not compile here.
tidy_apart() {
    local pattern=$1 database="$build/lint"
    shift
    mkdir -p "$database"
    printf '%s\n' -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Wconversion "-I$PWD" "-I$PWD/kernels/include" \
        "-I$PWD/targets/include" -isystem "$build/include" "$@" >"$database/compile_flags.txt"
    on_files "$pattern" "${tidy[@]}" -p "$database"
}

check_format() {
    on_files '\.(c|h|cc)$' clang-format --dry-run --Werror --ferror-limit=1
}

check_layout() {
    on_files '\.(c|h|cc)$' scripts/check_layout.py
}

check_shell() {
    on_files '\.(sh|bash|bats|sbatch)$|^\.ci/run$' shellcheck --external-sources
}

check_python() {
    on_files '\.py$' flake8 &&
        on_files '\.py$' mypy --cache-dir "$build/mypy" --disallow-untyped-defs --ignore-missing-imports
}

check_workflows() {
    local PATH="$PATH:$build/actionlint/bin"
    if ! command -v actionlint >/dev/null; then
        needs_conda || return
        "$conda" create -q -y -p "$build/actionlint" --override-channels -c conda-forge actionlint || return
    fi
    on_files '^\.github/workflows/|^examples/.*\.yml$' actionlint
}

check_sources() {
    sed -n "s|^ *\"file\": \"\(.*\.c\)\",\?$|\1|p" "$build/compile_commands.json" | grep -vF "$build/" | sort -u |
        xargs -d '\n' "${tidy[@]}" -p "$build" &&
        tidy_apart '^(probes/coverage/unsupported|harnesses/standalone/entry)\.c$' -DRK_HARNESS_OPERATOR='"min"'
}

# PyTorch's headers would take clang-tidy minutes, so the C++ files are only compiled.
check_pytorch() {
    tidy_apart '^targets/pytorch/[^/]*\.c$' &&
        on_files '^targets/pytorch/[^/]*\.cc$' c++ -std=c++20 -fsyntax-only -Wall -Wextra -Wconversion -Werror \
            -I. -isystem "$build/include" -isystem /usr/include/torch/csrc/api/include
}

check_onnxruntime() {
    tidy_apart '^targets/onnxruntime/[^/]*\.c$'
}

check_plugins() {
    if [ ! -e "$build/ggml/include/ggml.h" ]; then
        needs_conda || return
        "$conda" create -q -y -p "$build/ggml" --override-channels -c conda-forge --no-deps 'llama.cpp=9222=cpu*' || return
    fi
    tidy_apart '^(targets/onednn|examples)/.*\.c$' -isystem "$build/ggml/include"
}

check_tensorflow() {
    needs_conda || return
    "$build/bin/rankle" install tensorflow@2.19.1 &&
        tidy_apart '^targets/tensorflow/[^/]*\.c$' -isystem "$cache/libraries/tensorflow-2.19.1/include"
}

(($#)) || set -- format layout shell python workflows sources plugins pytorch onnxruntime tensorflow
failed=()
for check in "$@"; do
    SECONDS=0
    "check_$check"
    case $?:${CI:-} in
    0:*) verdict=clean ;;
    "$SKIPPED:true") verdict="skipped, which fails with CI=true" failed+=("$check") ;;
    "$SKIPPED":*) verdict=skipped ;;
    *) verdict=FAILED failed+=("$check") ;;
    esac
    echo "lint $check: $verdict ($SECONDS s)"
done
((${#failed[@]} == 0))
