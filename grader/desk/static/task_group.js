// The dialog in which a whole group is marked or commented on, in one save.

import { ask } from "./desk.js";
import { assist, setText } from "./task_comments.js";
import { onSubmit, open, students } from "./task_dialogs.js";
import { parsed, save } from "./task_page.js";
import { byId, place, sheet, storePlaces } from "./task_place.js";

const dialog = byId("group-dialog");
const form = dialog.querySelector("form");
const members = () => [...byId("group-members").querySelectorAll("li > input")];
/** By handle, the version at which the marker ticked a member, or null if they left them out. */
let chosen;
let address;

export async function openGroup(kind) {
  address = `${sheet().url}/group/${kind}`;
  chosen = (place().groups ??= {})[kind] ??= {};
  await load("group-members", "group-marks");
  setText(form.elements.text, place().groupText ?? "");
  open(dialog);
  form.elements.text.focus();
}

async function load(...ids) {
  const fresh = parsed(await ask(address));
  for (const id of ids) byId(id).replaceWith(fresh.getElementById(id));
  draw();
}

function action() {
  const data = new FormData(form);
  return { how: data.get("how"), items: data.getAll("items"), mark: data.get("mark"), reason: data.get("reason"), text: form.elements.text.value };
}

/** Whether the action would replace a person's different mark, confirm one for older work, or lower an automatic one. */
function differs({ state, byHand, mark, items }, given) {
  if (!given.how) return false;
  if (state === "DISPUTED" || state === "CHANGED") return true;
  const typed = Number(given.mark.replace(",", "."));
  if (!byHand) return given.mark.trim() !== "" && mark !== "" && Number(mark) > typed;
  if (given.how === "mark") return given.mark.trim() === "" || Number(mark) !== typed;
  return JSON.stringify(JSON.parse(items)?.sort()) !== JSON.stringify(given.items.toSorted());
}

function draw() {
  const given = action();
  for (const box of members()) {
    const [different, choice] = [differs(box.dataset, given), chosen[box.value]];
    box.checked = choice === box.dataset.version || (choice !== null && !different);
    box.parentNode.querySelector("[data-differs]").hidden = !different || ["CHANGED", "DISPUTED"].includes(box.dataset.state);
  }
  const count = members().filter((box) => box.checked).length;
  const left = members().length - count;
  const verb = given.how ? (given.text.trim() ? "Mark and comment on" : "Mark") : "Comment on";
  form.querySelector(".primary").textContent = `${verb} ${students(count)}${left ? `, leaving out ${left}` : ""}`;
}

form.addEventListener("input", ({ target }) => {
  if (members().includes(target)) chosen[target.value] = target.checked ? target.dataset.version : null;
  const how = target.closest("[data-how]")?.dataset.how;
  if (how) form.elements.how.value = how;
  place().groupText = form.elements.text.value;
  storePlaces();
  draw();
});

form.addEventListener("toggle", async ({ target }) => {
  const code = target.dataset.code && target.querySelector(".member-code");
  if (!code || !target.open || code.children.length) return;
  try {
    code.innerHTML = await ask(target.dataset.code);
  } catch (error) {
    code.textContent = error.message;
  }
}, true);

assist(form.elements.text, byId("group-preview"), byId("group-earlier"));

onSubmit(dialog, async () => {
  const ticked = members().filter((box) => box.checked).map((box) => [box.value, box.dataset.version]);
  await save(`${sheet().task}group`, { ...action(), members: Object.fromEntries(ticked) }).catch(async (error) => {
    if (error.status === 409) await load("group-members").catch(() => {});
    throw error;
  });
  delete place().groupText;
  delete place().groups;
});
