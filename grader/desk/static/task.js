// The marking page: what each key and button does.

import { say, unstored } from "./desk.js";
import { discard, editComment, writeComment } from "./task_comments.js";
import { directMark, editItem, jump, open } from "./task_dialogs.js";
import { openGroup } from "./task_group.js";
import { listenToKeys } from "./task_keys.js";
import { arrive, decide, refresh, save, show } from "./task_page.js";
import { byId, chooseLine, leavePlace, letGo, pin, place, sheet, showFile, showLine, stepLine, storePlaces } from "./task_place.js";
import { dropWaiting, enqueue, isBusy, resume } from "./task_queue.js";

const change = (action, body) => decide(action, body).then(refresh);

/** With nowhere to go, the keys that wait would land on the wrong student. */
async function move(url, otherwise) {
  if (url) return show(url);
  await refresh();
  dropWaiting();
  say(otherwise);
}

const NONE_LEFT = "Nobody else is left to mark on this task.";
const next = () => move(sheet().next, "This is the last student.");

async function accept() {
  const { manual, state, unmarked, enterMarks } = sheet();
  if (state === "DISPUTED") throw new Error("This task has no mark until what is shown in red is settled. U goes on without one.");
  if (byId("confirm")) throw new Error("The work has changed. Choose “Still right” or mark it again. U goes on without that.");
  if (!manual) return next();
  if (enterMarks) await decide("no-item");
  return move(unmarked, NONE_LEFT);
}

async function toggle(item) {
  const { line } = place();
  await decide("toggle", { item, ...pin(line) });
  letGo();
  if (line) place().held = line;
  await refresh();
}

const COMMANDS = {
  accept,
  next,
  previous: () => move(sheet().previous, "This is the first student."),
  unmarked: () => move(sheet().unmarked, NONE_LEFT),
  go: ({ href }) => {
    byId("jump-dialog").close();
    byId("code").focus({ preventScroll: true });
    return show(href);
  },
  jump,
  "next-task": () => show((document.querySelector("#tasks [aria-current] + a") ?? byId("tasks").firstElementChild).href),
  "next-file": () => showFile(place().file + 1),
  "show-file": ({ file }) => showFile(Number(file)),
  "show-line": ({ line }) => showLine(line),
  "line-down": () => stepLine(1),
  "line-up": () => stepLine(-1),
  digit: ({ digit }) => byId(`item-${digit}`) && toggle(byId(`item-${digit}`).dataset.item),
  toggle: ({ item }) => toggle(item),
  unpin: ({ item, line }) => change("toggle", { item, ...pin(line) }),
  // A second 0 would save nothing new, and take away the undoing of the first.
  "no-item": () => sheet().manual && !(sheet().state === "MARKED" && byId("item-0").ariaPressed === "true") && change("no-item"),
  unmark: () => (byId("unmark") || byId("drop-mark")) && change("unmark"),
  "drop-mark": () => change("drop-mark"),
  confirm: () => byId("confirm") && change("confirm"),
  take: ({ stamp }) => change("take", { stamp }),
  "take-item": ({ item, version, stamp }) => save(`${sheet().task}item`, { id: item, version, take: stamp }).then(refresh),
  undo: () => byId("undo").hidden || save(byId("undo").dataset.url, {}).then(refresh),
  direct: directMark,
  "new-item": () => editItem(),
  "edit-item": ({ item }) => editItem(item),
  comment: writeComment,
  "edit-comment": editComment,
  "remove-comment": ({ key }) => change("remove-comment", { key }),
  discard,
  group: ({ kind = document.querySelector("#alike button")?.dataset.kind }) => kind && openGroup(kind),
  help: () => open(byId("help-dialog")),
};
const FOR_ANY_STUDENT = ["next", "previous", "unmarked", "go", "jump", "help"];

listenToKeys((command, data = {}) => enqueue(() => COMMANDS[command](data)));

document.addEventListener("click", (event) => {
  const [control, line] = [event.target.closest("[data-do]"), event.target.closest("#files .line[id] > b")?.parentNode];
  if (line) chooseLine(line.id === place().line ? "" : line.id);
  // After a click of the mouse, Enter must not press the same control again.
  if (event.detail && !event.target.closest("dialog, form") && event.target.closest("button, summary, a")) byId("code").focus({ preventScroll: true });
  if (!control || (control.href && (event.ctrlKey || event.metaKey || event.shiftKey))) return;
  event.preventDefault();
  const [data, seen] = [{ ...control.dataset, href: control.href }, sheet().url];
  resume();
  // A click is for the student who was on the screen.
  enqueue(() => (seen === sheet().url || FOR_ANY_STUDENT.includes(data.do)) && COMMANDS[data.do](data));
});
document.addEventListener("submit", resume, true);

addEventListener("popstate", () => {
  const url = location.pathname;
  for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
  enqueue(() => show(url, { push: false }));
});
addEventListener("pageshow", ({ persisted }) => persisted && enqueue(() => refresh().then(() => arrive(true))));
addEventListener("pagehide", () => {
  leavePlace();
  storePlaces();
});
addEventListener("beforeunload", (event) => {
  if (isBusy() || place().text.trim() || unstored.size || document.querySelector("dialog[open][data-typed]")) event.preventDefault();
});

arrive(true, { reloaded: performance.getEntriesByType("navigation")[0]?.type === "reload" });
byId("code").focus({ preventScroll: true });
const [, kind] = location.hash.match(/^#group-(mistake|code)$/) ?? [];
if (kind) {
  history.replaceState(null, "", location.pathname);
  enqueue(() => openGroup(kind));
}
document.body.dataset.ready = "";
