# holds [--slurp] [--arg NAME TEXT] [--argjson NAME JSON] FILTER [FILE...]
# A jq filter is true of every document in every file, or in standard input; with --slurp or -s, of the list of them all.
# Unlike `jq -e`, it fails on a file that is missing or empty, on a filter that gives nothing, and on any false value.
holds() {
    local options=() documents=inputs file text all=
    while [[ $1 == -* ]]; do
        case $1 in
        -s | --slurp) documents='[inputs]' && shift ;;
        --arg | --argjson) options+=("${@:1:3}") && shift 3 ;;
        *) echo "holds: there is no option $1" >&2 && return 2 ;;
        esac
    done
    local filter=$1
    shift
    for file in "${@:--}"; do
        text=$(cat -- "$file") || return
        [[ $text =~ [^[:space:]] ]] || { echo "holds: $file is empty" >&2 && return 1; }
        all+=$text$'\n'
    done
    jq --null-input --exit-status "${options[@]}" "[$documents | [($filter)] | length > 0 and all] | all" <<<"$all" >/dev/null && return
    printf 'holds: %s\nis not true of: %.2000s\n' "$filter" "$all" >&2
    return 1
}
