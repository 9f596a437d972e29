# Fuzzes a PyTorch extension's operators in its own repository. Copy this to .github/workflows/, and set the
# repository variable RANKLE_REPOSITORY to the OWNER/NAME of Rankle's.
name: Fuzz

on:
  pull_request:
  schedule:
    - cron: "17 3 * * *"

permissions:
  contents: read

jobs:
  fuzz:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 60
    env:
      # The shared object that the extension's build makes.
      EXTENSION: build/lib*/*/_C*.so
      FUZZING_SECONDS: ${{ github.event_name == 'schedule' && 1800 || 120 }}
    steps:
      - run: apt-get update && apt-get install -y git make g++ python3-dev python3-venv
      - uses: actions/checkout@v4
      - name: Build the extension
        run: |
          python3 -m venv /opt/venv
          /opt/venv/bin/pip install torch numpy setuptools
          /opt/venv/bin/python setup.py build
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.RANKLE_REPOSITORY }}
          path: .rankle
      - run: make -C .rankle
      - name: Go on from the last corpus
        uses: actions/cache@v4
        with:
          path: campaign/corpus
          key: rankle-${{ github.run_id }}
          restore-keys: rankle-
      - name: Fuzz
        shell: bash
        run: |
          mapfile -t files < <(compgen -G "$EXTENSION")
          .rankle/build/bin/rankle fuzz --target pytorch@/opt/venv --load "${files[0]}" \
            --time "$FUZZING_SECONDS" --jobs "$(nproc)" --out campaign
      # Whoever can read the repository can read these findings, and the log above.
      - if: failure()
        run: .rankle/build/bin/rankle report campaign
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: findings
          path: |
            campaign/findings
            campaign/report.html
