#!/bin/bash
# usage: scripts/test.sh BUILD_FOLDER [CTEST_OPTION...]
# Runs CTest, and counts the tests inside its programs, which all write TAP. With CI=true a skip is a failure.
set -euo pipefail

build=$(realpath "$1")
shift

log="$build/Testing/Temporary/LastTest.log"
rm -f "$log"
status=0
CMOCKA_MESSAGE_OUTPUT=TAP ctest --test-dir "$build" --parallel "$(nproc)" --output-on-failure --no-tests=error "$@" ||
    status=$?

# A program may also fail between its tests, as when a sanitizer finds a leak at exit.
awk -v status="$status" -v strict="${CI:-}" '
    /^[0-9]+\/[0-9]+ Test: / { program = $3; seen = 0; failed_here = 0 }
    /^(not )?ok [0-9]+ .*# (SKIP|skip)/ { print "skipped in " program ": " $0; skipped++; seen++; next }
    /^ok [0-9]+ / { passed++; seen++ }
    /^not ok [0-9]+ / { print "failed in " program ": " $0; failed++; failed_here++ }
    /^Test Passed\./ && !seen { print "failed: " program " ran no test"; failed++ }
    /^Test (Failed|Fail Reason)/ && !failed_here++ { print "failed: " program; failed++ }
    END {
        if (status && !failed) failed = 1
        if (strict == "true" && skipped) {
            print "With CI=true, a skipped test is a failure."
            failed += skipped
            skipped = 0
        }
        printf "%d passed, %d failed%s\n", passed, failed, skipped ? ", " skipped " skipped" : ""
        exit failed > 0
    }' "$log"
