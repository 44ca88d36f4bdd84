// The table of students. Everybody is held as data and only some rows are drawn, so that a large class stays quick.
const byId = (id) => document.getElementById(id);
const table = document.querySelector("#students table");
const headings = new Map([...table.querySelectorAll("[data-sort]")].map((each) => [each.dataset.sort, each]));
const step = Number(table.dataset.step);
const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const count = (number) => String(number).replace(/\B(?=(\d{3})+$)/g, ",");
const students = JSON.parse(byId("rows").textContent).map(([id, name, page, remarks, groups, marks]) => (
  { id, name, page: page || id, remarks, groups, marks }
));
let group = null;
let limit = step;
let sorts = [];

function add(parent, tag, text = "", properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text }, properties));
}

function drawRow(body, student) {
  const row = add(body, "tr");
  const link = `${encodeURIComponent(student.page)}.html`;
  const heading = add(row, "th", "", { scope: "row" });
  add(heading, "a", student.name || student.id, { href: `staff/${link}` });
  if (student.name) add(heading, "span", ` ${student.id}`, { className: "muted" });
  for (const mark of student.marks) add(row, "td", mark || "–", { className: "number" });
  add(row, "td", student.remarks);
  add(add(row, "td"), "a", "Their page", { href: `students/${link}` });
}

function matches(student, words) {
  if (group && !student.groups.includes(Number(group.group))) return false;
  return words.every((word) => (student.text ??= fold(`${student.id} ${student.name} ${student.remarks}`)).includes(word));
}

function draw(most = step) {
  limit = most;
  const words = fold(byId("search").value).split(/\s+/).filter(Boolean);
  const found = students.filter((student) => matches(student, words));
  const body = document.createElement("tbody");
  for (const student of found.slice(0, limit)) drawRow(body, student);
  table.tBodies[0].replaceWith(body);
  describe(found.length, (group ? ` in group ${group.id}` : "") + (words.length ? " found" : ""));
}

function describe(total, which) {
  const first = total > limit ? `The first ${count(limit)} of ` : "";
  byId("shown").textContent = `${first}${count(total)} student${total === 1 ? "" : "s"}${which}`;
  byId("more").parentNode.hidden = !first;
  byId("everyone").hidden = !group;
}

function order(key) {
  const collator = new Intl.Collator(undefined, { numeric: true });
  if (key === "name") return (a, b) => collator.compare(a.name || a.id, b.name || b.id);
  if (key === "remarks") return (a, b) => !a.remarks - !b.remarks || collator.compare(a.remarks, b.remarks);
  // No mark is not a zero: it sorts below it.
  const mark = (student) => (student.marks[key] === "" ? -Number.MAX_SAFE_INTEGER : Number(student.marks[key]));
  return (a, b) => mark(a) - mark(b);
}

function sortBy(key, ascending) {
  table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  headings.get(key).setAttribute("aria-sort", ascending ? "ascending" : "descending");
  const compare = order(key);
  students.sort(ascending ? compare : (a, b) => compare(b, a));
  // Earlier sorts break ties, so they are remembered too.
  sorts = [...sorts.filter(([other]) => other !== key), [key, ascending]];
}

for (const [key, heading] of headings) {
  const label = [...heading.childNodes];
  const button = add(heading, "button", "", { type: "button" });
  button.append(...label);
  button.addEventListener("click", () => {
    sortBy(key, heading.getAttribute("aria-sort") !== "ascending");
    show();
  });
}

// The history's entry holds the view, so that Back and reload bring it back.
function remember() {
  history.replaceState({ search: byId("search").value, group: group?.id, sorts, limit }, "");
}

function show(most) {
  draw(most);
  remember();
}

function restore(view) {
  byId("search").value = view.search;
  // A regrade may have taken away a group or a column.
  group = [...document.querySelectorAll("[data-group]")].find((each) => each.dataset.id === view.group)?.dataset;
  for (const [key, ascending] of view.sorts) if (headings.has(key)) sortBy(key, ascending);
  draw(view.limit);
}

function showGroup(chosen) {
  group = chosen;
  byId("search").value = "";
  show();
  byId("students").scrollIntoView();
  table.parentNode.focus({ preventScroll: true });
}

async function copy(button) {
  const snippet = button.parentNode.previousElementSibling;
  getSelection().selectAllChildren(snippet);
  const copied = await navigator.clipboard?.writeText(`${snippet.textContent}\n`).then(() => true, () => false);
  button.textContent = copied ? "Copied" : "Selected: now copy it";
}

for (const button of document.querySelectorAll(".actions button")) {
  button.hidden = false;
  button.addEventListener("click", () => (button.dataset.group ? showGroup(button.dataset) : copy(button)));
}
byId("search").hidden = false;
byId("search").addEventListener("input", () => show());
byId("everyone").addEventListener("click", () => showGroup(null));
byId("more").addEventListener("click", () => show(limit + 5 * step));
addEventListener("beforeprint", () => draw(Math.max(limit, 20 * step)));
addEventListener("hashchange", remember);
if (history.state) restore(history.state);
else describe(students.length, "");
