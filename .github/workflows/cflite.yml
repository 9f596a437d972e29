name: Build and run the harnesses
on:
  workflow_call:
    inputs:
      mode:
        description: ClusterFuzzLite's mode
        type: string
        required: true
      seconds:
        description: The time that all harnesses share
        type: number
        required: true
      sanitizers:
        description: A JSON list, with a job for each item
        type: string
        required: true
jobs:
  run:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        sanitizer: ${{ fromJSON(inputs.sanitizers) }}
    steps:
      # The actions read base_os_version from the checkout; without one they use an older image.
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: google/clusterfuzzlite/actions/build_fuzzers@v1
        with:
          language: c
          sanitizer: ${{ matrix.sanitizer }}
          github-token: ${{ github.token }}
      - uses: google/clusterfuzzlite/actions/run_fuzzers@v1
        with:
          language: c
          sanitizer: ${{ matrix.sanitizer }}
          github-token: ${{ github.token }}
          mode: ${{ inputs.mode }}
          fuzz-seconds: ${{ inputs.seconds }}
