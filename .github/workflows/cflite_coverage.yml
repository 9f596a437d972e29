name: Report the corpus's coverage
on:
  schedule:
    - cron: '17 7 * * *'
  workflow_dispatch:
permissions:
  actions: read
  contents: read
jobs:
  fuzz:
    uses: ./.github/workflows/cflite.yml
    with:
      mode: coverage
      seconds: 1200
      sanitizers: '["coverage"]'
