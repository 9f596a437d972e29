# Campaigns for the tests of rankle report, and a way into their pages.

setup() {
  campaign="$BATS_TEST_TMPDIR/campaign"
  mkdir -p "$campaign/findings"
}

report() {
  "$RANKLE_BUILD/bin/rankle" report "$campaign"
}

# finding ID OP KIND [MORE MEMBERS]
finding() {
  mkdir "$campaign/findings/$1"
  printf '{"version":1,"op":"%s","target":"kernels","kind":"%s","signature":"fault %s"%s}' \
    "$2" "$3" "${1//\"/}" "${4:+,$4}" >"$campaign/findings/$1/finding.json"
}

# ranked ID OP KIND TITLE CAUSE [MORE MEMBERS]
ranked() {
  finding "$1" "$2" "$3" "\"priority_reason\":\"\",\"title\":\"$4\",\"cause\":\"$5\",\"reproduced\":true${6:+,$6}"
}

sarif() {
  holds ".runs[0] | $1" "$campaign/report.sarif"
}

# in_page [FRAGMENT [WIDTH]]: runs the JavaScript on standard input in the page, with the helpers of report_page.js.
# The page is in a frame, since a window cannot be as narrow as a phone.
in_page() {
  local flags=()
  {
    cat "$campaign/report.html"
    printf '<script>%s\ncheck(async () => {\n%s\n});</script>' "$(cat "$BATS_TEST_DIRNAME/report_page.js")" "$(cat)"
  } >"$campaign/tested.html"
  printf '<script>onmessage = event => document.title = event.data;</script>
    <iframe src="tested.html#%s" width="%d" height="800"></iframe>' "${1:-}" "${2:-1200}" >"$campaign/frame.html"
  if ((EUID == 0)); then flags+=(--no-sandbox); fi
  chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync "${flags[@]}" --user-data-dir="$(mktemp -d -p "$BATS_TEST_TMPDIR")" \
    --virtual-time-budget=60000 --dump-dom "file://$campaign/frame.html" 2>/dev/null >"$BATS_TEST_TMPDIR/dom"
  grep -o '<title>.*</title>' "$BATS_TEST_TMPDIR/dom" | tee /dev/stderr | grep -qx '<title>passed</title>'
}

five_findings() {
  ranked a onnx::Min out-of-bounds 'Min overruns' one '"operators":["onnx::Min","onnx::Max"],"count":12,
    "summary":"write past a block","explanation":"needs float16","rate":0.25,"trigger":"A is empty","access":"write"'
  ranked a2 onnx::Sum crash 'Sum crashes' one
  ranked b onnx::Max wrong-result 'Max is wrong' two '"difference":"shape","passes":["Fusion"]'
  ranked c onnx::Pad wrong-result 'Pad is wrong' three '"difference":"value","suppressed":true'
  finding d onnx::Abs abort '"title":"a member of my own"'
  for name in case.json log.txt repro.py repro_test.cc model.onnx original.pb; do
    echo "text of $name" >"$campaign/findings/a/$name"
  done
  printf '%s\n' '```sh' 'python repro.py' '```' >"$campaign/findings/a/issue.md"
}
