"use strict";

const routes = JSON.parse(document.getElementById("routes").textContent);
const picture = document.getElementById("picture");
const form = document.getElementById("try");
const fields = [...document.querySelectorAll(".field")];

// Dates and times compare as text once they are equally long.
const padded = (text) => text + "0000-00-00T00:00:00.000000".slice(text.length);
const comparable = (bound) => (typeof bound === "string" ? padded(bound) : bound);

function valueOf(field) {
  if (field.value === "") return null;
  return field.type.startsWith("date") ? padded(field.value) : Number(field.value);
}

function admits(route, value) {
  if (value === null) return route.missing;
  return (
    route.present &&
    (route.above === null || value > comparable(route.above)) &&
    (route.atMost === null || value <= comparable(route.atMost)) &&
    (route.only === null || route.only.includes(value)) &&
    !route.excluded.includes(value)
  );
}

function leafOfForm() {
  let at = 0;
  while (!routes[at].rule) {
    const value = valueOf(fields[routes[at].field]);
    at = routes[at].children.find((child) => admits(routes[child], value));
  }
  return at;
}

const parents = new Map(routes.flatMap((route, at) => route.children.map((child) => [child, at])));

function light(leaf) {
  for (const element of document.querySelectorAll(".lit")) element.classList.remove("lit");
  picture.classList.toggle("tracing", leaf !== undefined);
  if (leaf === undefined) return;
  for (let at = leaf; at !== undefined; at = parents.get(at)) {
    for (const element of picture.querySelectorAll(`[data-box="${at}"]`)) {
      element.classList.add("lit");
      // Sibling edges overlap, so the lit one is drawn last.
      if (element.tagName === "path") element.parentNode.append(element);
    }
  }
  document.getElementById(`rule-${routes[leaf].rule}`).classList.add("lit");
  const box = picture.querySelector(`.box[data-box="${leaf}"]`).getBoundingClientRect();
  const frame = picture.getBoundingClientRect();
  picture.scrollTop += box.top - frame.top - frame.height * 0.7;
}

function answer() {
  const verdict = document.getElementById("verdict");
  const unreadable = fields.find((field) => field.validity.badInput);
  if (unreadable) {
    light();
    verdict.textContent = `${unreadable.previousElementSibling.textContent} is incomplete.`;
    return;
  }
  const leaf = leafOfForm();
  const rule = routes[leaf].rule;
  const copies = (cell) => document.querySelector(`#rule-${rule} ${cell}`).cloneNode(true).childNodes;
  light(leaf);
  verdict.replaceChildren(...copies(".then"), ` by rule ${rule}: `, ...copies(".when"));
}

form?.addEventListener("input", answer);
form?.addEventListener("submit", (event) => {
  event.preventDefault();
  answer();
});
form?.addEventListener("reset", () => {
  light();
  document.getElementById("verdict").replaceChildren();
});

const table = document.getElementById("rule-table");
const headings = [...table.tHead.rows[1].cells];

table.tBodies[0].addEventListener("click", (event) => {
  if (!event.target.dataset.rule) return;
  form?.reset();
  light(routes.findIndex((route) => route.rule === Number(event.target.dataset.rule)));
});

function sortBy(column) {
  const sign = headings[column].ariaSort === "ascending" ? -1 : 1;
  for (const heading of headings) heading.ariaSort = null;
  headings[column].ariaSort = sign > 0 ? "ascending" : "descending";
  const collator = new Intl.Collator(undefined, { numeric: true });
  const rows = [...table.tBodies[0].rows].sort((first, second) => {
    const [a, b] = [first.cells[column], second.cells[column]];
    if (a.dataset.key === undefined) return sign * collator.compare(a.textContent, b.textContent);
    // A rule with no figure comes last either way.
    const unknown = (a.dataset.key === "") - (b.dataset.key === "");
    return unknown || sign * (a.dataset.key - b.dataset.key);
  });
  for (const row of rows) table.tBodies[0].append(row);
}

headings.forEach((heading, column) => heading.addEventListener("click", () => sortBy(column)));
