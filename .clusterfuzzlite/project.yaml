language: c
base_os_version: ubuntu-24-04
# MemorySanitizer is left out: it would need a protobuf-c that was built with it.
sanitizers: [address, undefined]
fuzzing_engines: [libfuzzer, afl]
