"use strict";
const byId = id => document.getElementById(id);
const campaign = JSON.parse(byId("campaign").textContent);
const {findings, texts, classes, operators, runs, timeline, problems} = campaign;
const kinds = new Map(Object.entries(campaign.kinds));

// The campaign's strings reach the page only as text nodes and attribute values, never as markup.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes))
    name.startsWith("on") ? node[name] = value : node.setAttribute(name, value);
  for (const child of children.flat())
    node.append(child);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const replace = (node, ...children) => (node.replaceChildren(), fill(node, {}, children));
const badge = (text, tone = "", title = "") => html("span", {class: "badge " + tone, title}, text);

const whole = new Intl.NumberFormat("en", {maximumFractionDigits: 0}).format;
const brief = new Intl.NumberFormat("en", {maximumFractionDigits: 2}).format;
const compact = new Intl.NumberFormat("en", {notation: "compact", maximumFractionDigits: 2}).format;
const percent = new Intl.NumberFormat("en", {style: "percent", minimumFractionDigits: 1}).format;
const unitOf = seconds => seconds >= 7200 ? [3600, "h"] : seconds >= 180 ? [60, "min"] : [1, "s"];
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
const sum = (items, valueOf) => items.reduce((total, item) => total + valueOf(item), 0);
const unique = items => [...new Set(items)];
const compare = (a, b) => a < b ? -1 : a > b ? 1 : 0;

function duration(seconds) {
  const all = Math.round(seconds), minutes = Math.floor(all / 60);
  if (all < 60)
    return `${seconds < 10 ? brief(seconds) : all} s`;
  return minutes < 60 ? `${minutes} min ${all % 60} s` : `${whole(Math.floor(minutes / 60))} h ${minutes % 60} min`;
}

// A map from each key to the items that have it.
function grouped(items, keysOf) {
  const groups = new Map();
  for (const item of items)
    for (const key of keysOf(item))
      (groups.get(key) ?? groups.set(key, []).get(key)).push(item);
  return groups;
}

// A row of buttons of which one is pressed.
function tabs(items, labelOf, show, first = items[0]) {
  const press = (item, byReader) => {
    buttons.forEach((button, index) => button.setAttribute("aria-pressed", items[index] === item));
    show(item, byReader);
  };
  const buttons = items.map(item => html("button", {onclick: () => press(item, true)}, labelOf(item)));
  if (items.length)
    press(first, false);
  return buttons;
}

// Text with a Copy button. A page that is served without HTTPS has no navigator.clipboard.
function listing(label, text, link = [], style = "") {
  const view = html("pre", {tabindex: 0}, text);
  const copy = html("button", {onclick: async () => {
    const done = await navigator.clipboard?.writeText(text).then(() => true, () => false);
    if (!done)
      getSelection().selectAllChildren(view);
    copy.textContent = done || document.execCommand("copy") ? "Copied" : "Selected";
    setTimeout(() => copy.textContent = "Copy", 1500);
  }}, "Copy");
  return html("div", {class: "listing " + style}, html("div", {}, html("span", {class: "quiet"}, label), link, copy), view);
}

// What the reader has chosen lives in the address, so that it can be sent on, and survives Back and a reload.
let state;
const addressOf = parameters => "#" + new URLSearchParams(parameters);

function remember(changes, isStep) {
  for (const [name, values] of Object.entries({at: [], ...changes})) {
    state.delete(name);
    for (const value of [values].flat().filter(Boolean))
      state.append(name, value);
  }
  history[isStep ? "pushState" : "replaceState"](null, "", addressOf(state));
}

function choose(changes, isStep = true) {
  remember(changes, isStep);
  show();
}

// A button that adds its values to a list in the state, or takes them out.
function chip(name, values, label, title = "") {
  const isOn = () => values.every(value => state.getAll(name).includes(value));
  const button = html("button", {class: "chip", title, onclick: () => choose({finding: [],
    [name]: [...state.getAll(name).filter(value => !values.includes(value)), ...isOn() ? [] : values]})}, label);
  refreshers.push(() => button.setAttribute("aria-pressed", isOn()));
  return button;
}

// A search is one step in the history, however many keys it takes.
function bindSearch(name) {
  byId(name).oninput = () => choose({finding: [], [name]: byId(name).value}, !state.has(name));
  refreshers.push(() => byId(name).value = state.get(name) ?? "");
}
const refreshers = [];

// Findings. They come sorted, with those of one cause together.
const rowNames = new Map(operators.flatMap(row => row.aliases.map(alias => [alias, row.name])));
for (const row of operators)
  rowNames.set(row.name, row.name);
const operatorsOf = finding => finding.names ??= unique([finding.op, ...finding.operators].map(op => rowNames.get(op) ?? op));
const statusOf = finding => finding.state === "fixed" ? "fixed"
  : finding.suppressed ? "suppressed" : finding.reproduced ? "reproduced" : "not reproduced";
const isOpen = finding => finding.state !== "fixed" && !finding.suppressed;
const toneOf = kind => kinds.get(kind)?.memory ? "red" : ["wrong-result", "refusal"].includes(kind) ? "violet" : "amber";
const causesOf = list => [...grouped(list, finding => [finding.group]).values()];
const findingsByOperator = grouped(findings, operatorsOf);
const targets = unique([...runs, ...findings].map(item => item.target).filter(Boolean)).sort();

function fileView(finding, name) {
  const file = texts[finding.files[name]], href = `${finding.uri}/${encodeURIComponent(name)}`;
  const command = name.startsWith("repro.") && finding.run
    ? listing("Run it in the finding's folder", finding.run, [], "command") : [];
  return [file ? listing(file.trimmed ? `${name}, trimmed` : name, file.text, html("a", {href}, "Open"))
    : html("p", {class: "empty"}, "This file is not in the page. ", html("a", {href}, `Open ${name}`)), command];
}

function findingView(finding) {
  const facts = [
    ["What happens", finding.summary], ["Trigger", finding.trigger],
    ["Passes to blame", finding.passes.length && `${finding.passes.join(", ")}. Turning them off is the workaround.`],
    ["What matters", finding.explanation], ["Nearest call that works", finding.nearest], ["Validity", finding.validity],
    ["Reproducer", finding.reproduced_note], ["Fails in", finding.rate && `${percent(finding.rate)} of replays`],
    ["Failing cases", [whole(finding.count), " in ", operatorsOf(finding).join(", "),
      finding.dtypes.length ? `, with ${finding.dtypes.join(", ")}` : ""].join("")],
    ["Oracle", finding.oracle], ["Signature", finding.signature],
    ["Link", html("a", {href: addressOf({finding: finding.id})}, finding.id)],
  ].filter(([, text]) => text).flatMap(([name, text]) => [html("dt", {}, name), html("dd", {}, text)]);
  const order = name => ["repro.", "issue", "log", "repro_", "case", ""].findIndex(start => name.startsWith(start));
  const names = Object.keys(finding.files).sort((a, b) => order(a) - order(b)), view = html("div", {});
  return [html("dl", {}, facts),
    html("div", {class: "tabs"}, tabs(names, name => name, name => replace(view, ...fileView(finding, name)))), view];
}

function causeBody(members, first) {
  const view = html("div", {});
  const buttons = tabs(members, finding => statusOf(finding) === statusOf(members[0]) ? finding.title
    : `${finding.title} (${statusOf(finding)})`, (finding, byReader) => {
    replace(view, findingView(finding));
    if (byReader)
      remember({finding: finding.id});
  }, first);
  return html("div", {class: "body"}, members.length > 1 ? html("div", {class: "siblings"}, buttons) : [], view);
}

function causeRow(members) {
  const [lead] = members, status = statusOf(lead), others = unique(members.flatMap(operatorsOf)).length - 1;
  const linked = () => members.find(finding => finding.id === state.get("finding"));
  const notes = [lead.priority_reason, members.length > 1 && counted(members.length, "finding"),
    others && `also in ${counted(others, "other operator")}`, targets.length > 1 && `on ${lead.target}`];
  let body;
  const expand = () => body ??= row.appendChild(causeBody(members, linked()));
  const onclick = () => {
    expand();
    if (!row.open || linked())
      remember({finding: row.open ? [] : lead.id});
  };
  const row = html("details", {class: "entry cause", ontoggle: expand},
    html("summary", {onclick}, badge(`P${lead.priority}`, isOpen(lead) && lead.priority <= 2 ? "red" : "", "Priority"),
      html("div", {}, html("b", {}, lead.title),
        html("p", {class: "quiet"}, badge(lead.kind, toneOf(lead.kind), kinds.get(lead.kind)?.meaning), " ",
          status === "reproduced" ? [] : [badge(status, status === "fixed" ? "green" : ""), " "],
          notes.filter(Boolean).join(" \u00b7 ")))));
  if (linked()) {
    expand();
    row.open = true;
  }
  return row;
}

const FILTERS = [
  ["priority", "Any priority", finding => [`P${finding.priority}`]], ["operator", "All operators", operatorsOf],
  ["class", "All classes", finding => [finding.class, finding.difference && `Wrong result: ${finding.difference}`].filter(Boolean)],
  ["target", "All targets", finding => [finding.target]], ["status", "Any status", finding => [statusOf(finding)]],
];

function addFilters() {
  for (const [name, label, keysOf] of FILTERS) {
    const groups = grouped(findings, keysOf);
    const select = html("select", {id: name, "aria-label": name, onchange: () => choose({finding: [], [name]: select.value})},
      html("option", {value: ""}, label),
      [...groups.keys()].sort().map(key => html("option", {value: key}, `${key} (${causesOf(groups.get(key)).length})`)));
    select.hidden = groups.size < (name === "target" ? 2 : 1);
    refreshers.push(() => select.value = groups.has(state.get(name)) ? state.get(name) : "");
    byId("filters").append(select);
  }
  const byKind = grouped(findings, finding => [finding.kind]), present = [...byKind.keys()].sort();
  const memory = present.filter(kind => kinds.get(kind)?.memory);
  const label = (name, some) => `${name} (${causesOf(some.flatMap(kind => byKind.get(kind))).length})`;
  const clear = html("button", {class: "clear", onclick: () => choose(noFilters())}, "Clear the filters");
  refreshers.push(() => clear.hidden = !Object.keys(noFilters()).some(name => name !== "finding" && state.has(name)));
  replace(byId("kinds"), memory.length ? chip("kind", memory, label("Memory safety", memory), memory.join(", ")) : [],
    present.map(kind => chip("kind", [kind], label(kind, [kind]), kinds.get(kind)?.meaning)), clear);
  byId("filters").hidden = !findings.length;
  bindSearch("q");
}
const noFilters = () => Object.fromEntries(["q", "kind", "finding", ...FILTERS.map(([name]) => name)].map(name => [name, []]));

const searchText = finding => finding.searchText ??= [finding.id, finding.title, finding.target, finding.kind,
  finding.signature, finding.summary, finding.explanation, finding.oracle, finding.difference, finding.op,
  finding.operators, operatorsOf(finding), finding.dtypes, finding.passes, texts[finding.files["log.txt"]]?.text,
].join("\n").toLowerCase();

// Lists start short, so that the sections below them stay within reach.
const FIRST_PAGE = 25, NEXT_PAGE = 500;
function offerMore(button, rest, showMore) {
  Object.assign(button, {hidden: rest <= 0, textContent: `Show ${whole(Math.min(rest, NEXT_PAGE))} more`, onclick: showMore});
}

function matchingCauses() {
  const words = (state.get("q") ?? "").toLowerCase().split(/\s+/).filter(Boolean), chosen = state.getAll("kind");
  const filters = FILTERS.filter(([name]) => state.has(name));
  return causesOf(findings.filter(finding => (!chosen.length || chosen.includes(finding.kind)) &&
    filters.every(([name, , keysOf]) => keysOf(finding).includes(state.get(name))) &&
    words.every(word => searchText(finding).includes(word))));
}

function showCauses() {
  const causes = matchingCauses(), list = byId("list");
  const linked = causes.findIndex(members => members.some(finding => finding.id === state.get("finding")));
  const showUpTo = (start, end) => {
    // The cause that the address names is shown however far down it is, with none of those in between.
    const page = causes.slice(start, end).filter((_, index) => start === 0 || start + index !== linked);
    fill(list, {}, [...page, ...start === 0 && linked >= end ? [causes[linked]] : []].map(causeRow));
    offerMore(byId("more"), causes.length - end, () => showUpTo(end, end + NEXT_PAGE));
  };
  replace(list, causes.length ? []
    : html("p", {class: "empty"}, findings.length ? "No finding matches." : "This campaign has no findings."));
  showUpTo(0, FIRST_PAGE);
  byId("shown").textContent = findings.length ? `${whole(causes.length)} of ${whole(findings.at(-1).group + 1)}` : "";
}

function showClasses() {
  byId("classes-section").hidden = !classes.length;
  replace(byId("class-list"), classes.sort((a, b) => b.causes - a.causes).map(item => html("details", {class: "entry"},
    html("summary", {}, badge(counted(item.causes, "cause")),
      html("div", {}, html("b", {}, item.title), targets.length > 1 ? ` on ${item.target}` : [])),
    html("div", {class: "body"}, listing(item.edited ? "The newest text. The file has been edited" : "Issue text",
      item.text, html("a", {href: item.uri}, "Open"))))));
}

// The chart. Its axes have a handful of round values, from 0 up to at least `most`.
function ticks(most, least) {
  const power = 10 ** Math.floor(Math.log10(most / 5 || 1));
  const step = Math.max(least, power * [1, 2, 5, 10, 20].find(factor => factor * power * 6 >= most));
  return Array.from({length: Math.max(1, Math.ceil(most / step)) + 1}, (_, i) => i * step);
}
const largest = key => timeline.reduce((most, point) => Math.max(most, point[key]), 0);

function drawChart(area, readout, key) {
  const left = 52, right = Math.max(area.clientWidth - 24, 200), top = 10, bottom = 214;
  const unit = unitOf(largest("seconds")), values = ticks(largest(key), 1);
  const times = ticks(largest("seconds") / unit[0], 0.01).map(time => time * unit[0]);
  const x = seconds => left + seconds / times.at(-1) * (right - left);
  const y = value => bottom - value / values.at(-1) * (bottom - top);
  const points = timeline.map(point => `${x(point.seconds)},${y(point[key])}`).join(" ");
  const dot = svg("circle", {r: 4});
  const select = point => {
    fill(dot, {cx: x(point.seconds), cy: y(point[key])}, []);
    readout.textContent = `At ${duration(point.seconds)}${campaign.by_clock ? "" : " of fuzzing"}: ${whole(point.blocks)} blocks, ` +
      `${whole(point.cases)} cases, ${whole(point.findings)} findings`;
  };
  const onpointermove = event => {
    const distance = point => Math.abs(x(point.seconds) - (event.clientX - area.getBoundingClientRect().left));
    select(timeline.reduce((best, point) => distance(point) < distance(best) ? point : best));
  };
  replace(area, svg("svg", {role: "img", "aria-label": `${key} over time`, onpointermove},
    values.map(value => svg("line", {x1: left, x2: right, y1: y(value), y2: y(value)})),
    values.map(value => svg("text", {x: left - 8, y: y(value) + 4, "text-anchor": "end"}, compact(value))),
    times.map(time => svg("text", {x: x(time), y: bottom + 20, "text-anchor": "middle"}, `${brief(time / unit[0])} ${unit[1]}`)),
    svg("polygon", {points: `${x(timeline[0].seconds)},${bottom} ${points} ${x(timeline.at(-1).seconds)},${bottom}`}),
    svg("polyline", {points}), dot));
  select(timeline.at(-1));
}

function showChart() {
  if (!timeline.length)
    return replace(byId("chart"), html("p", {class: "empty"}, "This campaign recorded no timeline."));
  timeline.sort((a, b) => a.seconds - b.seconds);
  const bar = html("div", {class: "tabs"}), area = html("div", {}), readout = html("span", {class: "readout quiet"});
  replace(byId("chart"), bar, area);
  replace(bar, tabs(["Blocks", "Cases", "Findings"], name => name, name => {
    window.onresize = () => drawChart(area, readout, name.toLowerCase());
    window.onresize();
  }), readout);
}

// The operators, by how far they were reached. The first row that holds gives an operator its reach and the reason.
const FEW_CASES = 100;
const findingCount = row => (findingsByOperator.get(row.name) ?? []).filter(finding => finding.state !== "fixed").length;
const isReached = row => row.accepted > 0 || findingCount(row) > 0;
const wasTried = row => row.cases + row.skipped > 0 || findingCount(row) > 0;
const REACHES = [
  ["left out", row => !wasTried(row) && row.why_not?.startsWith("left out: "), row => row.why_not.slice(10)],
  ["not chosen", row => !wasTried(row) && row.why_not, row => row.why_not.replace("not chosen: ", "")],
  ["not reached", row => !wasTried(row), row => row.seconds ? "no case ended in its turn" : "the run ended before its turn"],
  ["not reached", row => !isReached(row) && !row.cases, () => "every case was skipped"],
  ["not reached", row => !isReached(row) && row.cases < FEW_CASES,
    row => `there was time for only ${counted(row.cases, "case")}, which the library rejected`],
  ["not reached", row => !isReached(row), row => `the library accepted none of its ${counted(row.cases, "case")}`],
  ["barely reached", row => !row.cases && !row.skipped, () => "it has a finding, but was not fuzzed by itself"],
  ["barely reached", row => row.skipped > row.cases, () => "most cases were skipped, as they would hit a known finding"],
  ["barely reached", row => row.accepted < row.cases / 100,
    row => `the library accepted ${whole(row.accepted)} of ${counted(row.cases, "case")}`],
  ["barely reached", row => row.cases < FEW_CASES, row => `there was time for only ${counted(row.cases, "case")}`],
  ["reached", () => true, () => ""],
];
const REACH_ORDER = ["not reached", "barely reached", "reached", "not chosen", "left out"];
for (const row of operators) {
  const [reach, , reasonOf] = REACHES.find(([, holds]) => holds(row));
  Object.assign(row, {reach, reason: reasonOf(row)});
}

function referencesOf(row) {
  if (row.references.length || !row.accepted)
    return unique(row.references).join(", ");
  return row.excluded.length ? `none, excluded by: ${unique(row.excluded).join(", ")}` : "none gave an answer";
}

function showFindingsOf(name) {
  choose({...noFilters(), operator: name});
  byId("causes").scrollIntoView();
}

const COLUMNS = [
  {name: "Operator", value: row => row.name, text: true,
    cell: (name, row) => [html("span", {}, name), html("p", {class: "quiet"}, row.reason)]},
  {name: "Reach", value: row => REACH_ORDER.indexOf(row.reach), text: true,
    cell: (order, row) => badge(row.reach, ["red", "amber", "green"][order])},
  {name: "Findings", value: findingCount,
    cell: (count, row) => count ? html("button", {onclick: () => showFindingsOf(row.name)}, whole(count)) : "0"},
  {name: "Cases", value: row => row.cases, cell: whole},
  {name: "Accepted", value: row => row.cases ? row.accepted / row.cases : 0, cell: percent},
  {name: "Compared", value: row => row.compared, cell: whole},
  {name: "Skipped", value: row => row.skipped, cell: whole},
  {name: "Blocks", value: row => row.blocks, cell: whole},
  {name: "Time", value: row => row.seconds, cell: duration},
  {name: "References", value: referencesOf, cell: names => names, text: true},
];
const alignment = column => ({class: column.text ? "" : "number"});
const sortedColumn = () => COLUMNS.find(column => column.name === state.get("sort")) ?? COLUMNS[1];

function showOperators(limit = FIRST_PAGE) {
  const word = (state.get("opq") ?? "").trim().toLowerCase(), chosen = state.getAll("reach"), column = sortedColumn();
  const ascending = !!column.text !== state.has("reversed");
  const rows = operators.filter(row => (!chosen.length || chosen.includes(row.reach)) &&
    [row.name, row.reason, ...row.aliases].some(text => text.toLowerCase().includes(word)));
  rows.sort((a, b) => (ascending ? 1 : -1) * compare(column.value(a), column.value(b)) || compare(a.name, b.name));
  for (const {header} of COLUMNS)
    header.setAttribute("aria-sort", header !== column.header ? "none" : ascending ? "ascending" : "descending");
  replace(byId("rows"), rows.slice(0, limit).map(row => row.node ??= html("tr", {},
    COLUMNS.map(column => html("td", alignment(column), column.cell(column.value(row), row))))));
  offerMore(byId("more-rows"), rows.length - limit, () => showOperators(limit + NEXT_PAGE));
  Object.assign(byId("no-rows"), {hidden: rows.length > 0,
    textContent: operators.length ? "No operator matches." : "This campaign recorded no statistics."});
}

function addOperatorControls() {
  replace(byId("columns"), COLUMNS.map(column => column.header = html("th", alignment(column), html("button", {onclick: () =>
    choose({sort: column.name, reversed: column === sortedColumn() && !state.has("reversed") ? "1" : []})}, column.name))));
  const groups = grouped(operators, row => [row.reach]);
  replace(byId("reaches"), REACH_ORDER.filter(reach => groups.has(reach))
    .map(reach => chip("reach", [reach], `${reach} (${whole(groups.get(reach).length)})`)));
  bindSearch("opq");
}

// The overview.
function durationCard() {
  const seconds = sum(runs, run => run.seconds), fuzzing = sum(operators, row => row.seconds);
  if (!seconds)
    return fuzzing ? [duration(fuzzing), "of fuzzing; the duration was not recorded"] : ["\u2013", "duration"];
  return [(runs.every(run => run.timed) ? "" : "over ") + duration(seconds),
    runs.length > 1 ? `in all, over ${runs.length} campaigns` : "duration"];
}

function showOverview() {
  const open = findings.filter(isOpen), own = operators.filter(row => !row.extra);
  const causes = causesOf(open), urgent = causes.filter(([lead]) => lead.priority <= 2).length;
  const named = targets.map(target => {
    const version = findings.find(finding => finding.target === target)?.library_version;
    return version && !target.includes(version) ? `${target} (${version})` : target;
  });
  document.title = ["Rankle report", ...targets, campaign.name].join(" \u00b7 ");
  byId("targets").textContent = named.join(", ") || "Rankle report";
  byId("name").textContent = `Rankle's report on the campaign ${campaign.name}.`;
  byId("reach").textContent = operators.length ? "those that were not reached, or barely, come first" : "";
  replace(byId("totals"), [
    ["causes", counted(causes.length, "cause"), `open; ${whole(urgent)} of priority 1 or 2`],
    ["causes", counted(open.length, "finding"), `open; ${whole(open.filter(finding => finding.reproduced).length)} reproduced`],
    ["coverage", ...durationCard()],
    ["operators", own.length ? `${whole(own.filter(isReached).length)} of ${whole(own.length)}` : "\u2013",
      campaign.inventory || !own.length ? "operators reached" : "operators reached, of those that had a turn"],
    ["coverage", operators.length ? compact(sum(operators, row => row.cases)) : "\u2013", "cases"],
  ].map(([section, value, name]) => html("a", {class: "card", href: addressOf({at: section}), "data-at": section},
    html("b", {}, value), html("span", {class: "quiet"}, name))));
  replace(byId("problems"), html("summary", {}, `Files that could not be read: ${whole(problems.length)}`),
    html("ul", {}, problems.map(text => html("li", {}, text)))).hidden = !problems.length;
  replace(byId("kind-terms"), [...kinds].flatMap(([name, {meaning, memory}]) =>
    [html("dt", {}, badge(name, toneOf(name))), html("dd", {}, meaning, memory ? " It counts under memory safety." : "")]));
  for (const link of document.querySelectorAll("[data-at]"))
    link.onclick = () => (remember({at: link.dataset.at}, true), byId(link.dataset.at).scrollIntoView(), false);
}

function show() {
  for (const refresh of refreshers)
    refresh();
  showCauses();
  showOperators();
}

function followAddress() {
  state = new URLSearchParams(location.hash.slice(1));
  show();
  (byId(state.get("at")) ?? document.querySelector(".cause[open]"))?.scrollIntoView();
}

showOverview();
addFilters();
addOperatorControls();
showClasses();
showChart();
followAddress();
window.onpopstate = followAddress;
