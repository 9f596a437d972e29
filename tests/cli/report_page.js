// Uses report.html as a reader does. report.bats appends it to the page, and reads the verdict from the DOM.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const texts = (selector, root) => all(selector, root).map(node => node.textContent);
const shownOperators = () => texts(".finding > summary b");
const facts = row => Object.fromEntries(all("dt", row).map(name => [name.textContent, name.nextSibling.textContent]));

function same(actual, expected) {
  if (JSON.stringify(actual) !== JSON.stringify(expected))
    throw new Error(`${JSON.stringify(actual)} is not ${JSON.stringify(expected)}`);
}

// An empty value clears a search, and takes the first choice of a list.
function enter(id, value) {
  const control = document.getElementById(id);
  Object.assign(control, value ? {value} : {value, selectedIndex: 0});
  for (const type of ["input", "change"])
    control.dispatchEvent(new Event(type));
}

function press(selector, label, root) {
  all(`${selector} button`, root).find(button => button.textContent === label).click();
}

function openFinding(index) {
  const row = all(".finding")[index];
  return new Promise(resolve => {
    row.addEventListener("toggle", () => resolve(row));
    row.querySelector("summary").click();
  });
}

function fileText(row, name) {
  press(".tabs", name, row);
  return texts("pre", row)[0];
}

function check(body) {
  body().then(() => "passed", String).then(verdict => document.documentElement.dataset.verdict = verdict);
}
