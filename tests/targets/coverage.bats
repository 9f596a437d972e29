#!/usr/bin/env bats
# Breakpoints change nothing that a real library computes. `make bench` runs the same check on more cases.

load ../campaign/campaign

@test "statuses and outputs are the same with coverage and without" {
    for target in onnxruntime@1.24.2 tensorflow@2.19.1 pytorch@2.14.1; do
        for threads in 1 2; do
            run -0 --separate-stderr rankle-measure same "$target" 3000 "$threads"
            holds '.different == 0 and .accepted > 1000 and .blocks > 10000 and (.unrepeatable | numbers) < 30' <<<"$output"
        done
    done
}
