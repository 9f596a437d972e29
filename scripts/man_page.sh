#!/bin/bash
# usage: scripts/man_page.sh RANKLE TEMPLATE OUTPUT.gz
# Fills the template with what each command's --help says, so that the two cannot disagree.
set -euo pipefail
export LC_ALL=C.UTF-8

rankle=$1

describe() {
    "$rankle" "$1" --help | sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e 's/…/.../g' -e 's/`//g' | awk -v name="$1" '
        NR == 2 { sub(/^ +.*\[OPTION\.\.\.\]/, ""); print ".SS rankle " name " [OPTION...]" $0 }
        NR <= 2 || /^$/ || /Options:$/ || /\\-\\-help/ { next }
        /^  +\\-/ { sub(/^ +/, ""); sub(/  +/, "\\fR\n\\\\\\&"); print ".TP\n\\fB" $0; next }
        { print "\\&" $0 }'
}

while IFS= read -r line; do
    if [ "$line" = @commands@ ]; then
        for command in $("$rankle" --help | awk '/^  [a-z]/ { print $1 }'); do describe "$command"; done
    else
        echo "${line//@version@/$("$rankle" --version)}"
    fi
done <"$2" | gzip -9n >"$3"
