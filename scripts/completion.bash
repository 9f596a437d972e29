# Bash completion for rankle. It asks the program for its commands, options and described operators.

_rankle_offer() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "${COMP_WORDS[COMP_CWORD]#=}")
}

# A library's name is followed by @, and then by what only the user knows.
_rankle_offer_targets() {
    local program folder names=kernels
    program=$(realpath "$(type -P "$1")")
    for folder in "${program%/*}"/../share/rankle/targets/*; do names+=" ${folder##*/}@"; done
    _rankle_offer "$names"
    [[ ${COMPREPLY[*]} != *@ ]] || compopt -o nospace 2>/dev/null || :
}

_rankle() {
    local program=${1/#\~\//$HOME/} command=${COMP_WORDS[1]} word=${COMP_WORDS[COMP_CWORD]}
    local option=${COMP_WORDS[COMP_CWORD - 1]}
    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        _rankle_offer "$("$program" --help | awk '/^  [a-z]/ { print $1 }') --help --version"
        return
    fi
    # Bash takes --target=kernels for three words.
    [ "$option" != = ] || option=${COMP_WORDS[COMP_CWORD - 2]}
    local help
    help=$("$program" "$command" --help 2>/dev/null)
    case $option in
    -t | --target | --against) _rankle_offer_targets "$program" ;;
    --engine) _rankle_offer "libfuzzer afl" ;;
    --fail-on) _rankle_offer "any new none" ;;
    --oracles) _rankle_offer "all none reference transform poison schema against expected gradient" ;;
    *)
        if [[ $option != --op && $option == -* ]] && grep -qE -e " $option(, --[a-z-]+)?=" <<<"$help"; then
            return # It takes a number or a path.
        elif [[ $word == -* ]]; then
            _rankle_offer "$(awk '/^ +-/ && match($0, /--[a-z-]+/) { print substr($0, RSTART, RLENGTH) }' <<<"$help")"
        elif [[ $command == fuzz || $option == --op ]]; then
            _rankle_offer "$("$program" ops 2>/dev/null | awk '$1 ~ /^[a-z0-9_]+$/ && $2 == "described" { print $1 }')"
        elif [ "$command" = install ]; then
            _rankle_offer_targets "$program"
        fi
        ;;
    esac
}

complete -o default -F _rankle rankle
