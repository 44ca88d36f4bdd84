// Turns keys into commands. Keys that come while the desk is busy wait their turn, whatever they then prove to be for.

import { byId, chooseLine } from "./task_place.js";
import { enqueue, first, isBusy, isPaused, resume } from "./task_queue.js";

const COMMANDS = new Map(Object.entries({
  Enter: "accept", ArrowRight: "next", n: "next", ArrowLeft: "previous", p: "previous", u: "unmarked", s: "jump",
  t: "next-task", f: "next-file", j: "line-down", k: "line-up", c: "comment", m: "direct", i: "new-item", g: "group",
  x: "unmark", z: "undo", r: "confirm", "?": "help", 0: "no-item",
}));
const MAY_REPEAT = ["next", "previous", "line-down", "line-up"];
const NAMED = ["Enter", "Escape", "Backspace", "Tab", "ArrowLeft", "ArrowRight"];

const isField = (element) => element.matches("textarea, select, input:not([type=checkbox], [type=radio])");
const isControl = (element) => element.matches("a, button, summary, input");
const openDialog = () => document.querySelector("dialog[open]");

/** Where a layout has no plain digit or Latin letter on a key, its position counts. */
function commandOf({ key, code, shiftKey }) {
  let name = key.length === 1 ? key.toLowerCase() : key;
  if (shiftKey && key.length > 1) return [];
  if (!COMMANDS.has(name) && !/^\d$/.test(name) && !shiftKey && key.length === 1) {
    if (/^Digit\d$/.test(code) || (/^Key/.test(code) && /^(?!\p{Script=Latin})\p{L}$/u.test(key))) name = code.at(-1).toLowerCase();
  }
  return /^[1-9]$/.test(name) ? ["digit", { digit: name }] : [COMMANDS.get(name)];
}

/** Act on a key as things stand now. Returns false to leave it to the browser. */
function handle(event, run) {
  const { key, ctrlKey, metaKey, repeat } = event;
  const focused = document.activeElement;
  if (key === "Enter" && (ctrlKey || metaKey)) {
    const form = focused.closest("form:not([method=dialog])");
    if (!repeat) form?.requestSubmit();
    return Boolean(form);
  }
  if (openDialog()) return key === "Enter" && repeat;
  if (key === "Escape") {
    if (isPaused()) resume();
    else if (focused === byId("code") || focused === document.body) chooseLine("");
    byId("code").focus({ preventScroll: true });
    return true;
  }
  if (isField(focused) || (key === "Enter" && isControl(focused) && !repeat)) return false;
  const [command, data] = commandOf(event);
  if (command && !isPaused() && (!repeat || MAY_REPEAT.includes(command))) run(command, data);
  return Boolean(command);
}

/** Do what the browser would have done with a key, had it not been kept waiting. */
function replay({ key, shiftKey }) {
  const focused = document.activeElement;
  if (key === "Escape") openDialog()?.close();
  else if (key === "Tab") {
    const stops = [...(focused.form?.elements ?? [])].filter((each) => each.offsetParent);
    const stop = stops[stops.indexOf(focused) + (shiftKey ? -1 : 1)];
    stop?.focus();
    if (stop?.type === "text") stop.select();
  } else if (!isField(focused)) {
    if ((key === "Enter" || key === " ") && isControl(focused)) focused.click();
  } else if (key === "Enter" && focused.type === "text") focused.form.requestSubmit();
  else if (!key.startsWith("Arrow")) {
    const { selectionStart: start, selectionEnd: end } = focused;
    const from = key === "Backspace" && start === end ? Math.max(start - 1, 0) : start;
    focused.setRangeText({ Enter: "\n", Backspace: "" }[key] ?? key, from, end, "end");
    focused.dispatchEvent(new Event("input", { bubbles: true }));
  }
}

export function listenToKeys(run) {
  document.addEventListener("keydown", (event) => {
    const { key, altKey, ctrlKey, metaKey } = event;
    if (!key || event.isComposing || (key.length > 1 && !NAMED.includes(key))) return;
    if (altKey || ((ctrlKey || metaKey) && key !== "Enter")) return;
    if (!isBusy()) {
      if (handle(event, run)) event.preventDefault();
      return;
    }
    event.preventDefault();
    if (!event.repeat) enqueue(() => first(() => handle(event, run) || replay(event)));
  });
}
