name: Fuzz a pull request
on:
  pull_request:
permissions:
  actions: read
  contents: read
jobs:
  fuzz:
    uses: ./.github/workflows/cflite.yml
    with:
      mode: code-change
      seconds: 720
      sanitizers: '["address", "undefined"]'
