#!/usr/bin/env bats
# rankle report: the SARIF log, and the page as headless Chromium shows it.

bats_require_minimum_version 1.5.0
load ../holds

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

sarif() {
  holds ".runs[0] | $1" "$campaign/report.sarif"
}

# Runs the JavaScript on standard input in the page, with the helpers of report_page.js.
in_page() {
  local page="$campaign/tested.html" flags=()
  {
    cat "$campaign/report.html"
    printf '<script>%s\ncheck(async () => {\n%s\n});</script>' "$(cat "$BATS_TEST_DIRNAME/report_page.js")" "$(cat)"
  } >"$page"
  if ((EUID == 0)); then flags+=(--no-sandbox); fi
  chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync "${flags[@]}" --user-data-dir="$BATS_TEST_TMPDIR/profile" \
    --virtual-time-budget=60000 --dump-dom "file://$page" 2>/dev/null >"$BATS_TEST_TMPDIR/dom"
  grep -o '<html lang="en" data-verdict="[^"]*"' "$BATS_TEST_TMPDIR/dom" | tee /dev/stderr | grep -q '"passed"$'
}

three_findings() {
  finding a onnx::Min out-of-bounds '"operators":["onnx::Min","onnx::Max"],"count":12,"reproduced":true,
    "summary":"write past a block","explanation":"needs float16","rate":0.25'
  finding b onnx::Max wrong-result '"difference":"shape"'
  finding c onnx::Pad wrong-result '"difference":"value","suppressed":true'
  for name in case.json log.txt issue.md repro.py repro_test.cc model.onnx original.pb; do
    echo "text of $name" >"$campaign/findings/a/$name"
  done
}

@test "findings can be filtered and opened" {
  three_findings
  report
  in_page <<'EOF'
same(shownOperators(), ["onnx::Min", "onnx::Max", "onnx::Pad"]);
for (const [id, value, wanted] of [
  ["kind", "wrong-result", ["onnx::Max", "onnx::Pad"]], ["operator", "onnx::Max", ["onnx::Min", "onnx::Max"]],
  ["class", "value", ["onnx::Pad"]], ["status", "not reproduced", ["onnx::Max"]],
  ["search", "FLOAT16 log.txt", ["onnx::Min"]], ["search", "float16 absent", []],
]) {
  enter(id, value);
  same(shownOperators(), wanted);
  enter(id, "");
}
const row = await openFinding(0);
same(facts(row)["What matters"], "needs float16");
same(facts(row)["Fails in"], "25.0% of replays");
same(texts(".tabs button", row), ["repro.py", "repro_test.cc", "case.json", "log.txt", "issue.md"]);
for (const name of texts(".tabs button", row))
  same(fileText(row, name), `text of ${name}\n`);
same(all("a", row).map(link => link.getAttribute("href")), ["findings/a/model.onnx", "findings/a/issue.md"]);
same(Object.keys(facts(await openFinding(1))), ["Signature", "Operators", "Class of difference", "Folder"]);
same(texts("#chart, #no-rows"), ["This campaign recorded no timeline.", "This campaign recorded no statistics."]);
EOF
}

@test "operators are flagged and sorted, and coverage is drawn" {
  three_findings
  cat >"$campaign/stats.json" <<'EOF'
{"version": 1,
 "operators": {"onnx::Max": {"cases": 1000, "accepted": 10, "compared": 1100, "skipped": 1000, "blocks": 90,
                             "seconds": 2, "references": {"kernels": 7, "float64": 1}},
               "idle": {}, "strict": {"cases": 20, "blocks": 1000}, "picky": {"cases": 1000, "accepted": 9, "excluded": {"ties": 9}},
               "crashing": {"cases": 300, "accepted": 100, "skipped": 301, "blocks": 200}},
 "timeline": [{"seconds": 10, "blocks": 1200, "cases": 70, "findings": 3}, {"seconds": 0}, {"seconds": 5, "blocks": 900}]}
EOF
  report
  in_page <<'EOF'
const column = number => texts(`#rows td:nth-child(${number})`);
same(column(1), ["picky", "crashing", "idle", "strict", "onnx::Max"]);
same(column(2), ["almost nothing accepted", "mostly skipped", "no cases", "nothing accepted", "ok"]);
same(texts("#rows tr:last-child td"), ["onnx::Max", "ok", "2", "1,000", "1.0%", "1,100", "1,000", "90", "2 s", "500", "kernels, float64"]);
same(column(11).slice(0, 3), ["none, excluded by: ties", "none gave an answer", "none: no result"]);
press("#columns", "Blocks");
same(column(8), ["1,000", "200", "90", "0", "0"]);
press("#columns", "Blocks");
same(column(8), ["0", "0", "90", "200", "1,000"]);
press("#rows", "2");
same(shownOperators(), ["onnx::Min", "onnx::Max"]);
all("#only-flagged")[0].click();
enter("operator-search", "I");
same(column(1), ["idle", "picky", "crashing", "strict"]);
same(texts("#totals b"), ["3", "1", "5", "4", "2.32K", "1,200"]);
const rise = () => [...all("polyline")[0].points].map((point, _, [first, , last]) =>
  Math.round(100 * (first.y - point.y) / (first.y - last.y)));
same(rise(), [0, 75, 100]);
press("#chart", "Cases");
same(rise(), [0, 0, 100]);
same(texts("#chart .open"), ["At 10 s: 1,200 blocks, 70 cases, 3 findings"]);
EOF
}

@test "a described operator's row counts the findings in every library's dialect" {
  three_findings
  finding d tf::Minimum abort
  echo '{"operators": {"min": {}, "abs": {}}}' >"$campaign/stats.json"
  report
  in_page <<'EOF'
same(texts("#rows td:is(:nth-child(1), :nth-child(3))"), ["abs", "0", "min", "2"]);
press("#rows", "2");
same(shownOperators(), ["onnx::Min", "tf::Minimum"]);
EOF
}

@test "the SARIF log has a result for each finding" {
  three_findings
  report
  holds '.version == "2.1.0" and (.runs | length) == 1' "$campaign/report.sarif"
  sarif '.tool.driver | .name == "Rankle" and [.rules[].id] == ["out-of-bounds", "wrong-result"]'
  sarif '[.results[] | [.ruleId, .level, .occurrenceCount, .suppressions]] == [["out-of-bounds", "error", 12, []],
    ["wrong-result", "warning", 1, []], ["wrong-result", "warning", 1, [{kind: "external"}]]]'
  sarif '.results[0].message.text == "onnx::Min on kernels: write past a block\nneeds float16"'
  sarif '[.results[].locations[0].physicalLocation.artifactLocation.uri] ==
    ["findings/a/case.json", "findings/b/finding.json", "findings/c/finding.json"]'
  sarif '[.results[].partialFingerprints[]] | unique | length == 3'
}

@test "a fixed finding is shown last, and is no result" {
  finding a onnx::Min out-of-bounds '"state":"fixed","reproduced":true'
  finding b onnx::Max abort '"state":"open"'
  report
  sarif '[.results[].properties.id] == ["b"]'
  in_page <<<'same([shownOperators(), texts(".finding summary > :last-child")], [["onnx::Max", "onnx::Min"], ["not reproduced", "fixed"]]);'
}

@test "markup, quotes, newlines and invalid UTF-8 stay text" {
  local json='</script><!--<img src=x onerror=alert(1)>\"&amp;\n{{campaign}}[a](b)\u2028'$'\xff'
  local id='<b>"a #?%' name members=
  for name in target signature summary explanation reproduced_note oracle difference; do
    members+="\"$name\":\"$json\","
  done
  finding "$id" "$json" "$json" "$members\"dtypes\":[\"$json\",7],\"rate\":NaN,\"count\":\"<i>\""
  finding b __proto__ constructor
  printf '</script><script>alert(1)</script>\0\xc3(' >"$campaign/findings/$id/log.txt"
  printf '{"operators":{"%s":{"cases":1e999,"blocks":"<i>"},"__proto__":[]},"timeline":[null]}' "$json" \
    >"$campaign/stats.json"
  report
  iconv -f UTF-8 -t UTF-8 "$campaign/report.html" "$campaign/report.sarif" >/dev/null
  sarif '.results[0].message.text | contains("{{{{campaign}}}}[a] (b)")'
  sarif '.results[0].locations[0].physicalLocation.artifactLocation.uri == "findings/%3Cb%3E%22a%20%23%3F%25/finding.json"'
  in_page <<'EOF'
const text = '\x3c/script>\x3c!--<img src=x onerror=alert(1)>"&amp;\n{{campaign}}[a](b)\u2028\ufffd';
same(shownOperators(), [text, "__proto__"]);
same(texts("#rows td:first-child"), [text, "__proto__"]);
enter("kind", text);
same(shownOperators(), [text]);
const row = await openFinding(0);
for (const name of ["What matters", "Signature", "Operators", "Dtypes", "Oracle", "Class of difference", "Reproducer"])
  same(facts(row)[name], text);
same(fileText(row, "log.txt"), "\x3c/script>\x3cscript>alert(1)\x3c/script>\ufffd\ufffd(");
same(all("a", row)[0].getAttribute("href"), "findings/%3Cb%3E%22a%20%23%3F%25/log.txt");
same([all("img, i").length, document.scripts.length, performance.getEntriesByType("resource").length], [0, 3, 0]);
same(/NaN|Infinity|undefined/.test(all("#chart")[0].innerHTML + document.body.innerText), false);
EOF
}

@test "what cannot be read is named, and the rest go on" {
  finding good min crash
  finding cut min crash '"summary":'
  finding newer min crash '"version":2'
  finding nameless min crash '"op":7'
  mkdir "$campaign/findings/empty"
  echo private >"$BATS_TEST_TMPDIR/private"
  ln -s "$BATS_TEST_TMPDIR/private" "$campaign/findings/good/issue.md"
  mkfifo "$campaign/findings/good/log.txt"
  echo '[]' >"$campaign/stats.json"
  run -2 report
  echo "$output" >"$BATS_TEST_TMPDIR/errors"
  sarif '.invocations[0].executionSuccessful == false'
  for name in {cut,newer,nameless,empty}/finding.json good/issue.md good/log.txt stats.json; do
    grep -F "$name: " "$BATS_TEST_TMPDIR/errors"
  done
  sarif '[.results[].properties.id] == ["good"] and (.invocations[0].toolExecutionNotifications | length) == 7'
  run -1 grep private "$campaign/report.html"
  in_page <<<'same([shownOperators(), all("#problems:not([hidden]) li").length], [["min"], 7]);'
}

@test "a thousand findings, one with a very long log" {
  mkdir "$campaign"/findings/{0..999}
  for number in {0..999}; do
    printf '{"op":"op%03d","target":"t","kind":"abort","signature":"s"}' "$number" >"$campaign/findings/$number/finding.json"
  done
  seq 1000000 >"$campaign/findings/999/log.txt"
  report
  sarif '.results | length == 1000'
  (($(stat -c %s "$campaign/report.html") < 300000))
  in_page <<'EOF'
same([texts("#shown"), shownOperators().length], [["1,000 of 1,000"], 25]);
press("body", "Show 500 more");
press("body", "Show 475 more");
same([new Set(shownOperators()).size, all("#more")[0].hidden], [1000, true]);
enter("search", "op999");
const row = await openFinding(0);
same(/^1\n2\n[^]*bytes left out[^]*\n1000000\n$/.test(fileText(row, "log.txt")), true);
same(texts("a", row), ["Trimmed: open the whole file"]);
EOF
}

@test "an empty campaign has a report, and another folder has none" {
  report
  sarif '.results == []'
  run -2 "$RANKLE_BUILD/bin/rankle" report "$BATS_TEST_TMPDIR"
  [[ $output == *"is not a campaign"* && ! -e $BATS_TEST_TMPDIR/report.html ]]
  rm "$campaign/report.html"
  mkdir "$campaign/report.html"
  run -2 report
  [[ $output == *report.html* ]]
}
