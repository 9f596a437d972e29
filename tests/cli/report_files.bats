#!/usr/bin/env bats
# rankle report: the SARIF log, and the issue texts for classes of causes.
# shellcheck disable=SC2154 # report.bash sets $campaign

bats_require_minimum_version 1.5.0
load ../holds
load report

@test "the SARIF log has what GitHub requires, and a result for each finding that counts" {
  five_findings
  finding fixed onnx::Min hang '"state":"fixed"'
  report
  holds '.version == "2.1.0" and (.runs | length) == 1 and has("$schema")' "$campaign/report.sarif"
  sarif '.tool.driver | .name == "Rankle" and [.rules[].id] == ["wrong-result", "out-of-bounds", "crash", "abort"]'
  sarif '.tool.driver.rules | all(.shortDescription, .fullDescription, .help | .text | length > 0)'
  sarif '[.results[] | [.properties.id, .level, .occurrenceCount]] ==
    [["b", "error", 1], ["a", "error", 12], ["a2", "error", 1], ["d", "warning", 1]]'
  sarif '.results[1].message.text | startswith("Min overruns, on kernels.\nwrite past a block\nPriority 3")'
  sarif '.results | all(.locations[0].physicalLocation.region | keys == ["endColumn", "endLine", "startColumn", "startLine"])'
  sarif '[.results[].partialFingerprints.primaryLocationLineHash | select(test("^[0-9a-f]{16}:1$"))] | unique | length == 4'
}

@test "SARIF's paths start at the repository's root, and a fingerprint outlives a change of kind" {
  five_findings
  report
  local path='.results[1].locations[0].physicalLocation.artifactLocation.uri' before
  sarif "$path == \"findings/a/case.json\""
  before=$(jq '.runs[0].results[1].partialFingerprints.primaryLocationLineHash' "$campaign/report.sarif")
  mkdir -p "$BATS_TEST_TMPDIR/repository/"{.git,'fuzz runs'}
  mv "$campaign" "$BATS_TEST_TMPDIR/repository/fuzz runs/night"
  ln -s 'repository/fuzz runs/night' "$campaign"
  sed -i 's/"out-of-bounds"/"crash"/' "$campaign/findings/a/finding.json"
  report
  sarif "$path == \"fuzz%20runs/night/findings/a/case.json\""
  sarif ".results[1].partialFingerprints.primaryLocationLineHash == $before"
}

# member ID OP CAUSE [MORE MEMBERS]
member() {
  ranked "$1" "$2" abort "$2 aborts when X | Y has rank 0" "$3" "\"cause_class\":\"rank\"${4:+,$4}"
  echo "script of $1" >"$campaign/findings/$1/repro.py"
  printf '%s\n' "# Title of $1" '' '### Describe' '<!-- What Rankle found: -->' "Account of $1" '```sh' "run $1" '```' \
    '### Version' >"$campaign/findings/$1/issue.md"
}

@test "a class of causes gets one issue text with a table, which stays once it is edited" {
  local file=$campaign/issues/kernels-rank.md
  member a onnx::Min one
  member a2 onnx::Max one
  report
  [ ! -e "$file" ]
  member b onnx::Pad two
  member c onnx::Abs three '"suppressed":true'
  member d onnx::Neg four '"reproduced":false'
  echo '> **This may be a security matter.** Read on.' >>"$campaign/findings/b/issue.md"
  report
  diff - <(grep -v '^$\|^<\|^```' "$file") <<'EOF'
# Missing rank checks in 3 operators
> **This may be a security matter.** Read on.
### Describe
These 2 faults are of one class. Each was reproduced with a script of its own.
| | Operator | What happens |
|---|---|---|
| 1 | onnx::Max, onnx::Min | aborts when X \| Y has rank 0 |
| 2 | onnx::Pad | aborts when X \| Y has rank 0 |
**The first, in full.**
Account of a
run a
### Version
### The other reproducers
script of b
run b
EOF
  grep -qF 'Missing rank checks in 3 operators' "$campaign/report.html"
  mv "$campaign/findings/b" "$BATS_TEST_TMPDIR"
  report
  [ ! -e "$file" ]
  mv "$BATS_TEST_TMPDIR/b" "$campaign/findings"
  report
  sed -i '2i My own words.' "$file"
  member e onnx::Exp five
  report
  grep -qx 'My own words.' "$file"
  grep -qF 'Missing rank checks in 4 operators' "$campaign/report.html"
}
