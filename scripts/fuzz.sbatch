#!/bin/bash
# One campaign as a Slurm job array. Run this file, rather than giving it to sbatch: it submits itself as the
# array, and once more as the merge that follows.
#SBATCH --job-name=rankle
#SBATCH --ntasks=1
#SBATCH --open-mode=append
set -euo pipefail

fail() {
    printf 'fuzz.sbatch: %s\n' "$1" >&2
    exit 2
}

usage() {
    cat <<'END'
Usage: fuzz.sbatch SHARDS DIR [SBATCH_OPTION...] [-- FUZZ_ARGUMENT...]

Runs `rankle fuzz --shard I/SHARDS` into DIR/shards/I, then merges the shards into DIR/merged.
Prints the job IDs of the array and of the merge. $RANKLE names the command; the default is the one on PATH.
END
}

# To Slurm a job that found something has done its work.
run_rankle() {
    "$RANKLE" "$@" || [ $? -eq 1 ]
}

fuzz_shard() {
    local shards=$1 folder=$2
    shift 2
    run_rankle fuzz --jobs "${SLURM_CPUS_PER_TASK:-1}" --shard "$SLURM_ARRAY_TASK_ID/$shards" \
        --out "$folder/shards/$SLURM_ARRAY_TASK_ID" "$@"
}

# What the other shards found is merged even if one never ran.
merge_shards() {
    local shards=$1 folder=$2 shard present=() missing=()
    for ((shard = 1; shard <= shards; shard++)); do
        if [ -d "$folder/shards/$shard" ]; then
            present+=("$folder/shards/$shard")
        else
            missing+=("$shard")
        fi
    done
    [ ${#present[@]} -eq 0 ] || run_rankle merge "${present[@]}" --out "$folder/merged"
    [ ${#missing[@]} -eq 0 ] || fail "these shards left no campaign: ${missing[*]}; see $folder/logs"
}

submit() {
    local shards=$1 folder=$2 options=() logs array merge
    shift 2
    [[ $shards =~ ^[1-9][0-9]{0,5}$ ]] || fail "SHARDS is '$shards'; it must be a positive number"
    while [ $# -gt 0 ] && [ "$1" != -- ]; do
        options+=("$1")
        shift
    done
    [ ${#options[@]} -eq 0 ] || [[ ${options[0]} == -* ]] ||
        fail "'${options[0]}' is no option of sbatch; the arguments of rankle fuzz follow --"
    [ $# -eq 0 ] || shift
    RANKLE=$(type -P "${RANKLE:-rankle}") || fail "rankle is not found; put it on PATH, or set RANKLE"
    RANKLE=$(realpath -s -- "$RANKLE")
    export RANKLE
    folder=$(realpath -ms -- "$folder")
    # In the name of a log, Slurm expands %, and a backslash turns that off.
    [[ $folder != *\\* ]] || fail "Slurm cannot write logs to a path with a backslash"
    logs=${folder//%/%%}/logs
    mkdir -p "$folder/logs" "$folder/shards"
    array=$(sbatch --parsable --array="1-$shards" --output="$logs/shard-%a.log" "${options[@]}" \
        "$0" --fuzz-shard "$shards" "$folder" "$@")
    echo "array ${array%%;*}"
    merge=$(sbatch --parsable --output="$logs/merge.log" "${options[@]}" --dependency="afterany:${array%%;*}" \
        "$0" --merge-shards "$shards" "$folder")
    echo "merge ${merge%%;*}"
}

case ${1:-} in
--fuzz-shard) fuzz_shard "${@:2}" ;;
--merge-shards) merge_shards "${@:2}" ;;
-h | --help) usage ;;
*)
    [ $# -ge 2 ] || { usage >&2 && exit 2; }
    submit "$@"
    ;;
esac
