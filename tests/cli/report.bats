#!/usr/bin/env bats
# rankle report: the page, as headless Chromium shows it.
# shellcheck disable=SC2154 # report.bash sets $campaign

bats_require_minimum_version 1.5.0
load ../holds
load report

@test "causes come by priority, and can be filtered and opened" {
  five_findings
  report
  in_page <<'EOF'
const every = ["Max is wrong", "Min overruns", "Process abort in onnx::Abs", "Pad is wrong"];
same(titles(), every);
same(shown("#totals b").slice(0, 2), ["3 causes", "4 findings"]);
for (const [id, value, wanted] of [
  ["operator", "onnx::Max", ["Max is wrong", "Min overruns"]], ["operator", "onnx::Sum", ["Sum crashes"]],
  ["class", "Wrong result: value", ["Pad is wrong"]], ["status", "not reproduced", [every[2]]],
  ["priority", "P3", ["Min overruns"]], ["q", "FLOAT16 log.txt", ["Min overruns"]], ["q", "float16 absent", []],
]) {
  enter(id, value);
  same(titles(), wanted);
  enter(id, "");
}
same(facts(openCause(0))["Passes to blame"], "Fusion. Turning them off is the workaround.");
const row = openCause(1);
same([facts(row).Trigger, facts(row)["Fails in"]], ["A is empty", "25.0% of replays"]);
same(shown(".tabs button", row), ["repro.py", "issue.md", "log.txt", "repro_test.cc", "case.json", "model.onnx"]);
same(shown("pre", row), ["text of repro.py\n", "python repro.py"]);
const copied = [];
navigator.clipboard.writeText = async text => copied.push(text);
all(".listing button", row).forEach(button => button.click());
same(copied, shown("pre", row));
same(fileText(row, "log.txt"), "text of log.txt\n");
press(".tabs", "model.onnx", row);
same(all("a", row).map(link => link.getAttribute("href")), ["#finding=a", "findings/a/model.onnx"]);
press(".siblings", "Sum crashes", row);
same([facts(row).Signature, location.hash], ["fault a2", "#finding=a2"]);
EOF
}

@test "kinds combine, Back undoes a choice, and an address brings choices and a finding back" {
  five_findings
  report
  in_page 'kind=crash&kind=out-of-bounds&q=fault&finding=a2' <<'EOF'
same([titles(), all("#q")[0].value, facts(all(".cause[open]")[0]).Signature], [["Min overruns"], "fault", "fault a2"]);
same(shown("#kinds [aria-pressed=true]"), ["Memory safety (1)", "crash (1)", "out-of-bounds (1)"]);
press("#kinds", "abort (1)");
same(titles(), ["Min overruns", "Process abort in onnx::Abs"]);
press("#kinds", "Memory safety (1)");
same([titles(), location.hash], [["Process abort in onnx::Abs"], "#q=fault&kind=abort"]);
press("#kinds", "Clear the filters");
same(titles().length, 4);
await goBack();
same([titles(), all("#q")[0].value], [["Process abort in onnx::Abs"], "fault"]);
EOF
}

@test "nothing is cut off on a phone" {
  five_findings
  long=$(printf 'onnxruntime::contrib::Long%.0s' {1..9})
  ranked e "$long" crash "$long crashes when X has rank 0" four "\"summary\":\"$long\",\"command\":\"$long\""
  echo "$long" >"$campaign/findings/e/repro.py"
  echo '{"operators": {"onnx::Max": {"cases": 9}}, "timeline": [{"seconds": 1}]}' >"$campaign/stats.json"
  report
  in_page '' 360 <<'EOF'
titles().forEach((_, index) => openCause(index));
same([innerWidth, overflowing()], [360, []]);
EOF
}

@test "each operator is listed once, with the reason if it was not reached, and coverage is drawn" {
  five_findings
  ranked e tf::Minimum abort 'Minimum aborts' four
  cat >"$campaign/stats.json" <<'EOF'
{"version": 1,
 "operators": {"onnx::Max": {"cases": 600, "accepted": 6, "compared": 1100, "skipped": 1000, "blocks": 90,
                             "seconds": 2, "references": {"kernels": 7, "float64": 1}},
               "max": {"cases": 400, "accepted": 4, "references": {"kernels": 7}}, "min": {"cases": 20, "accepted": 20},
               "x::strict": {"cases": 120, "blocks": 1000},
               "x::picky": {"cases": 1000, "accepted": 9, "excluded": {"ties": 9}},
               "x::crashing": {"cases": 300, "accepted": 100, "skipped": 301, "blocks": 200}},
 "operator_inventory": {"t": {"onnx::Max": "", "max": "", "min": "", "tf::Minimum": "", "x::strict": "", "x::picky": "", "x::idle": "",
                     "x::crashing": "", "x::If": "left out: takes a subgraph", "x::_p": "not chosen: it is private"}},
 "timeline": [{"seconds": 10, "blocks": 1200, "cases": 70, "findings": 3}, {"seconds": 0}, {"seconds": 5, "blocks": 900}]}
EOF
  report
  in_page <<'EOF'
const names = () => shown("#rows td:first-child span");
same(names().map((name, i) => [name, column("Reach")[i], shown("#rows p")[i]].join("; ")), [
  "x::idle; not reached; the run ended before its turn", "x::strict; not reached; the library accepted none of its 120 cases",
  "tf::Minimum; barely reached; there was time for only 20 cases",
  "x::crashing; barely reached; most cases were skipped, as they would hit a known finding",
  "x::picky; barely reached; the library accepted 9 of 1,000 cases", "onnx::Max; reached; ",
  "x::_p; not chosen; it is private", "x::If; left out; takes a subgraph"]);
same(shown("#rows tr:nth-child(6) td"), ["onnx::Max", "reached", "2", "1,000", "1.0%", "1,100", "1,000", "90", "2 s", "kernels, float64"]);
same(column("References").slice(3, 5), ["none gave an answer", "none, excluded by: ties"]);
same([column("Findings")[2], shown("#totals b").slice(2)], ["2", ["2 s", "4 of 8", "2.44K"]]);
press("#columns", "Blocks");
same(column("Blocks").slice(0, 4), ["1,000", "200", "90", "0"]);
press("#columns", "Blocks");
same(column("Blocks").slice(-2), ["200", "1,000"]);
press("#reaches", "barely reached (3)");
enter("opq", "MIN");
same(names(), ["tf::Minimum"]);
press("#rows", "2");
same(titles(), ["Min overruns", "Minimum aborts"]);
const rise = () => [...all("polyline")[0].points].map((point, _, [first, , last]) =>
  Math.round(100 * (first.y - point.y) / (first.y - last.y)));
same(rise(), [0, 75, 100]);
press("#chart", "Cases");
same(rise(), [0, 0, 100]);
same(shown("#chart .readout"), ["At 10 s of fuzzing: 1,200 blocks, 70 cases, 3 findings"]);
EOF
}

@test "a resumed and a merged campaign show their whole duration, and the operators reached out of all" {
  local rankle=$RANKLE_BUILD/bin/rankle first
  cd "$BATS_TEST_TMPDIR"
  "$rankle" fuzz abs --runs 300 --seed 1 --out one
  first=$(jq '.campaigns[].wall_seconds' one/stats.json)
  "$rankle" fuzz neg --runs 300 --seed 1 --out one
  holds --argjson first "$first" '.campaigns[].wall_seconds > $first and $first > .operators.abs.seconds' one/stats.json
  "$rankle" fuzz abs relu --runs 300 --seed 2 --out two
  "$rankle" merge one two --out "$campaign"
  "$rankle" merge two one --out reversed
  cmp "$campaign/stats.json" reversed/stats.json
  report
  in_page <<EOF
same(shown("#targets"), ["kernels"]);
same(shown("#totals a").slice(2, 4), [duration($(jq -s '[.[].campaigns[].wall_seconds] | add' {one,two}/stats.json)) +
  "in all, over 2 campaigns", "3 of $("$rankle" ops --json | jq length)operators reached"]);
press("#reaches", "reached (3)");
same([shown("#rows span:not(.badge)"), column("Cases")], [["onnx::Abs", "onnx::Neg", "onnx::Relu"], ["600", "300", "300"]]);
EOF
}

@test "a fixed finding is shown last" {
  finding a onnx::Min out-of-bounds '"state":"fixed","reproduced":true'
  finding b onnx::Max abort '"state":"open"'
  report
  in_page <<<'same(shown(".cause p .badge"), ["abort", "not reproduced", "out-of-bounds", "fixed"]);'
}

@test "markup, quotes, newlines and invalid UTF-8 stay text" {
  local json='</script><!--<img src=x onerror=alert(1)>\"&amp;\n{{campaign}}[a](b)\u2028'$'\xff'
  local id='<b>"a #?%' name members=
  for name in target signature summary explanation reproduced_note oracle difference title trigger priority_reason; do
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
same(titles(), [text, "constructor in __proto__"]);
same(shown("#rows td:first-child span"), [text, "__proto__"]);
press("#kinds", `${text} (1)`);
enter("operator", text);
same(titles(), [text]);
const row = openCause(0);
same(new URLSearchParams(location.hash.slice(1)).get("finding"), '<b>"a #?%');
for (const name of ["What happens", "Trigger", "What matters", "Signature", "Oracle", "Reproducer"])
  same(facts(row)[name], text);
same(fileText(row, "log.txt"), "\x3c/script>\x3cscript>alert(1)\x3c/script>\ufffd\ufffd(");
same(all("a", row)[1].getAttribute("href"), "findings/%3Cb%3E%22a%20%23%3F%25/log.txt");
same([all("img, i").length, document.scripts.length, performance.getEntriesByType("resource").length], [0, 3, 0]);
same(/NaN|Infinity|undefined(?!-)/.test(all("#chart")[0].innerHTML + document.body.innerText), false);
EOF
}

@test "what cannot be read is named, and the rest go on" {
  finding good min crash
  finding cut min crash '"summary":'
  finding newer min crash '"version":2'
  finding nameless min crash '"op":7'
  mkdir "$campaign/findings/empty"
  echo hidden-words >"$BATS_TEST_TMPDIR/private"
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
  run -1 grep hidden-words "$campaign/report.html"
  in_page <<<'same([titles(), all("#problems:not([hidden]) li").length], [["Crash in min"], 7]);'
}

@test "ten thousand findings make a page of a few megabytes, and the last has a link" {
  python3 - "$campaign/findings" <<'EOF'
import json, os, sys
for number in range(10000):
    folder = f"{sys.argv[1]}/{number:04}"
    os.mkdir(folder)
    with open(f"{folder}/finding.json", "w") as file:
        json.dump({"op": f"op{number:04}", "target": "t", "kind": "abort", "signature": str(number)}, file)
    with open(f"{folder}/log.txt", "w") as file:
        file.write(f"line of {number}\n" * 150)
EOF
  seq 1000000 >"$campaign/findings/0000/log.txt"
  report
  sarif '.results | length == 10000'
  (($(stat -c %s "$campaign/report.html") < 8000000))
  in_page finding=9999 <<'EOF'
same([shown("#shown"), titles().length, titles().at(-1)], [["10,000 of 10,000"], 26, "Process abort in op9999"]);
same(shown(".cause[open] a"), ["9999", "Open log.txt"]);
press("body", "Show 500 more");
same(new Set(titles()).size, 526);
same(/^1\n2\n[^]*bytes left out[^]*\n1000000\n$/.test(fileText(openCause(0), "log.txt")), true);
EOF
}

@test "an empty campaign has a report, and another folder has none" {
  report
  sarif '.results == []'
  in_page <<'EOF'
same(shown("#list, #chart, #no-rows"),
  ["This campaign has no findings.", "This campaign recorded no statistics.", "This campaign recorded no timeline."]);
same(shown("#totals b"), ["0 causes", "0 findings", "\u2013", "\u2013", "\u2013"]);
EOF
  run -2 "$RANKLE_BUILD/bin/rankle" report "$BATS_TEST_TMPDIR"
  [[ $output == *"is not a campaign"* && ! -e $BATS_TEST_TMPDIR/report.html ]]
  rm "$campaign/report.html"
  mkdir "$campaign/report.html"
  run -2 report
  [[ $output == *report.html* ]]
}
