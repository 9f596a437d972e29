// Uses report.html as a reader does. report.bash appends it to the page, and reads the verdict from the DOM.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const shown = (selector, root) => all(selector, root).map(node => node.textContent);
const titles = () => shown(".cause > summary b");
const facts = row => Object.fromEntries(all("dt", row).map(name => [name.textContent, name.nextSibling.textContent]));
const column = name => shown(`#rows td:nth-child(${shown("th").indexOf(name) + 1})`);

function same(actual, expected) {
  if (JSON.stringify(actual) !== JSON.stringify(expected))
    throw new Error(`${JSON.stringify(actual)} is not ${JSON.stringify(expected)}`);
}

// An empty value clears a search, and takes the first choice of a list.
function enter(id, value) {
  const control = document.getElementById(id);
  control.value = value;
  for (const type of ["input", "change"])
    control.dispatchEvent(new Event(type));
}

function press(selector, label, root) {
  all(`${selector} button`, root).find(button => button.textContent === label).click();
}

function openCause(index) {
  const row = all(".cause")[index];
  row.querySelector("summary").click();
  return row;
}

function fileText(row, name) {
  press(".tabs", name, row);
  return shown("pre", row)[0];
}

function goBack() {
  history.back();
  return new Promise(resolve => addEventListener("popstate", resolve, {once: true}));
}

// Elements that reach past the right edge, or whose text is cut, other than in a box that scrolls.
const overflowing = () => all("body *:not(pre, .scroll, .scroll *, svg *, select, option, input)").filter(node =>
  node.getBoundingClientRect().right > innerWidth + 1 || (node.clientWidth && node.scrollWidth > node.clientWidth + 1))
  .map(node => node.outerHTML.slice(0, 60));

function check(body) {
  body().then(() => "passed", String).then(verdict => {
    document.documentElement.dataset.verdict = verdict;
    parent.postMessage(verdict, "*");
  });
}
