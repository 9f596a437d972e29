name: Fuzz in batches
on:
  schedule:
    - cron: '17 1,13 * * *'
  workflow_dispatch:
permissions:
  actions: read
  contents: read
jobs:
  fuzz:
    uses: ./.github/workflows/cflite.yml
    with:
      mode: batch
      seconds: 7200
      sanitizers: '["address", "undefined"]'
