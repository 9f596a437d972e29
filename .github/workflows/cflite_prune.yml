name: Prune the corpus
on:
  schedule:
    - cron: '17 5 * * *'
  workflow_dispatch:
permissions:
  actions: read
  contents: read
jobs:
  fuzz:
    uses: ./.github/workflows/cflite.yml
    with:
      mode: prune
      seconds: 1200
      sanitizers: '["address"]'
