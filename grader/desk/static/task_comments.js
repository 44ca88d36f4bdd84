// Writing a comment: its draft, its preview, and the earlier comments that are offered again.

import { ask, drafts, post } from "./desk.js";
import { decide, refresh } from "./task_page.js";
import { byId, chooseLine, commentLine, drawPlace, pin, place, placeKey, sheet, showLine } from "./task_place.js";
import { enqueue } from "./task_queue.js";

const MOST_OFFERED = 6;
const PAUSE_BEFORE_PREVIEW = 200;
const box = byId("comment");

/** Give a text box its preview and its list of earlier comments. */
export function assist(field, preview, list) {
  let earlier = [];
  let timer;

  function offer() {
    const words = field.value.toLowerCase().split(/\s+/);
    const fits = ([text]) => text !== field.value && words.every((word) => text.toLowerCase().includes(word));
    list.replaceChildren(...earlier.filter(fits).slice(0, MOST_OFFERED).map(option));
    list.hidden = !list.children.length;
  }

  function option([text, uses]) {
    const [row, button, words, count] = ["li", "button", "span", "small"].map((tag) => document.createElement(tag));
    [words.textContent, count.textContent, button.type] = [text, `used ${uses}×`, "button"];
    button.append(words, count);
    button.addEventListener("click", () => {
      field.focus();
      setText(field, text);
    });
    row.append(button);
    return row;
  }

  async function render() {
    const text = field.value;
    const answer = await post(sheet().preview, { text }).catch(() => null);
    if (text !== field.value) return;
    preview.innerHTML = answer?.html ?? "";
    // Plain words look the same as they do in the box.
    preview.hidden = !answer || !preview.querySelector(":not(p, div, br)");
  }

  field.addEventListener("focus", async () => {
    earlier = await ask(`${sheet().task}comments`).catch(() => earlier);
    if (document.activeElement === field) offer();
  });
  field.addEventListener("input", () => {
    clearTimeout(timer);
    if (field.value.trim()) timer = setTimeout(render, PAUSE_BEFORE_PREVIEW);
    else preview.hidden = true;
    if (document.activeElement === field) offer();
    else list.hidden = true;
  });
  field.form.addEventListener("keydown", (event) => {
    const stops = [field, ...(list.hidden ? [] : list.querySelectorAll("button"))];
    const [at, step] = [stops.indexOf(event.target), { ArrowDown: 1, ArrowUp: -1 }[event.key]];
    if (at < 0 || !stops[at + step] || (at === 0 && field.selectionStart < field.value.length)) return;
    event.preventDefault();
    stops[at + step].focus();
  });
}

export function setText(field, text) {
  field.value = text;
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

export function writeComment() {
  box.focus();
  box.form.scrollIntoView({ block: "nearest" });
}

export function editComment({ key, text, line }) {
  if (box.value.trim() && box.value !== text && !confirm("Discard the comment that you were writing?")) return;
  place().replaces = key;
  showLine(line);
  chooseLine(line);
  setText(box, text);
  writeComment();
}

export function discard() {
  place().replaces = "";
  chooseLine("");
  byId("code").focus({ preventScroll: true });
  setText(box, "");
}

async function send() {
  const { text, replaces } = place();
  if (!text.trim()) return;
  await decide("comment", { text, replaces, ...pin(commentLine()) });
  if (box.value === text) discard();
  await refresh();
}

function drawReminder() {
  const all = drafts();
  byId("unsent").hidden = all.every(({ url }) => url === sheet().url);
  byId("unsent").firstChild.textContent = all.length === 1 ? `Unsaved comment for ${all[0].label}` : `${all.length} unsaved comments`;
}

assist(box, byId("preview"), byId("earlier"));
box.addEventListener("input", () => {
  place().text = box.value;
  byId("composer-tools").hidden = !box.value;
  byId("send").firstChild.textContent = place().replaces ? "Save the change " : "Save ";
  drawPlace();
});
document.addEventListener("drafts", drawReminder);
document.addEventListener("discarded", ({ detail }) => detail === placeKey() && discard());
box.form.addEventListener("submit", (event) => {
  event.preventDefault();
  enqueue(send);
});
document.addEventListener("arrive", () => {
  if (box.form.contains(document.activeElement)) byId("code").focus({ preventScroll: true });
  byId("preview").hidden = true;
  setText(box, place().text);
  byId("unsent").open = false;
  drawReminder();
});
