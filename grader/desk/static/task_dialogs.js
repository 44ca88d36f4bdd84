// The small dialogs: a rubric item, a direct mark, and going to any student. Each stays open until its save is done.

import { ask } from "./desk.js";
import { decide, refresh, save, show } from "./task_page.js";
import { byId, sheet } from "./task_place.js";
import { enqueue } from "./task_queue.js";

export const students = (count) => `${count.toLocaleString("en")} student${count === 1 ? "" : "s"}`;

export function open(dialog, values = {}) {
  const form = dialog.querySelector("form");
  for (const [name, value] of Object.entries(values)) form.elements[name].value = value;
  dialog.querySelector(".problem")?.replaceChildren();
  delete dialog.dataset.typed;
  dialog.showModal();
  if (document.activeElement.type === "text") document.activeElement.select();
}

/** `job` is given the form's fields and the button that was pressed. The dialog closes unless it throws. */
export function onSubmit(dialog, job, after = refresh) {
  dialog.addEventListener("submit", (event) => {
    event.preventDefault();
    enqueue(async () => {
      if (!dialog.open) return; // A second click, after the first has saved.
      await job(event.target.elements, event.submitter);
      dialog.close();
      byId("code").focus({ preventScroll: true });
      await after();
    });
  });
}

const itemDialog = byId("item-dialog");
const rowOf = (id) => [...document.querySelectorAll(".items li")].find((row) => row.dataset.item === id)?.dataset;

let holders = 0;

export async function editItem(id = "") {
  if (!sheet().manual) return;
  holders = id ? (new Map(await ask(`${sheet().task}holders`)).get(id) ?? 0) : 0;
  const row = id ? rowOf(id) : { text: "", marks: "" };
  itemDialog.dataset.item = id;
  byId("item-title").textContent = id ? "Edit the rubric item" : "Add a rubric item";
  byId("item-sign").textContent = sheet().start === "zero" ? "to add, such as 1. To take marks off, type a minus: -1" : "to take off, such as 1. To add marks, type a plus: +1";
  byId("item-holders").textContent = id ? `A change re-marks everyone who has it: ${students(holders)}.` : "";
  itemDialog.querySelector("[name=remove]").hidden = !id;
  open(itemDialog, { text: row.text, marks: row.marks });
}

onSubmit(itemDialog, (fields, button) => {
  const [id, remove] = [itemDialog.dataset.item, button?.name === "remove"];
  const row = id ? rowOf(id) : null;
  if (remove && holders && !confirm(`Remove the item, and re-mark ${students(holders)}?`)) throw new Error("The item was kept.");
  // If somebody has removed it meanwhile, what was typed becomes a new item.
  return save(`${sheet().task}item`, { id: row ? id : "", version: row?.version, remove, marks: fields.marks.value, text: fields.text.value });
});

export function directMark() {
  const { mark, reason, most, manual } = sheet();
  byId("mark-most").textContent = `out of ${most}`;
  byId("mark-why").textContent = manual ? "optional; the student sees it" : "needed; the student sees it";
  byId("mark-dialog").querySelector("[name=reason]").required = !manual;
  open(byId("mark-dialog"), { mark, reason });
}

onSubmit(byId("mark-dialog"), (fields) => decide("mark", { mark: fields.mark.value, reason: fields.reason.value }));

export async function jump() {
  byId("jump-list").innerHTML = await ask(`${sheet().task}students`);
  byId("jump-none").hidden = true;
  open(byId("jump-dialog"), { wanted: "" });
}

const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().trim();

byId("jump-dialog").addEventListener("input", ({ target }) => {
  const wanted = folded(target.value);
  for (const row of byId("jump-list").children) {
    const [name, state] = [...row.querySelectorAll("span")].map((each) => folded(each.textContent));
    row.hidden = !name.includes(wanted) && state !== wanted;
  }
  byId("jump-none").hidden = Boolean(byId("jump-list").querySelector("li:not([hidden])"));
});

onSubmit(byId("jump-dialog"), (fields) => {
  const links = [...byId("jump-list").querySelectorAll("li:not([hidden]) a")];
  const link = links.find((each) => folded(each.firstChild.textContent) === folded(fields.wanted.value)) ?? links[0];
  if (!link) throw new Error("Try another part of the name.");
  return show(link.href);
}, () => {});

for (const dialog of document.querySelectorAll("dialog")) {
  dialog.addEventListener("click", ({ target }) => target.closest("[data-close]") && dialog.close());
  if (dialog.id !== "jump-dialog") dialog.addEventListener("input", () => (dialog.dataset.typed = ""));
}
