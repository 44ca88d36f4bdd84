// One's place on each student's page (file, scroll, line) and what was typed there. It outlasts Back and a reload.

import { draftKey, readDraft, seat, writeDraft } from "./desk.js";

export const byId = (id) => document.getElementById(id);
export const sheet = () => byId("sheet").dataset;

const PLACES = `places ${seat.key}`;
const places = new Map(Object.entries(stored()));

function stored() {
  try {
    return JSON.parse(sessionStorage.getItem(PLACES)) ?? {};
  } catch {
    return {};
  }
}

export const placeKey = () => draftKey(sheet().taskId, sheet().handle);

/** `line` is chosen, and takes a digit or a comment. `held` takes only a comment. */
export function place() {
  const key = placeKey();
  if (!places.has(key)) places.set(key, { file: 0, line: "", held: "", text: "", replaces: "" });
  return places.get(key);
}

export const commentLine = () => place().line || place().held;

/** Let go of the chosen line. A comment that is being written keeps it. */
export function letGo() {
  Object.assign(place(), { held: place().text.trim() ? commentLine() : "", line: "" });
}

function draft() {
  const { text, replaces } = place();
  return text.trim() ? { label: sheet().label, text, replaces, line: commentLine() } : null;
}

/** The draft as this tab last read or wrote it. Unless that changes, another tab's is left alone. */
let known = "null";

export function loadDraft() {
  const { text = "", replaces = "", line = "" } = readDraft(placeKey()) ?? {};
  Object.assign(place(), { text, replaces }, text && { held: line, line: place().line === line ? line : "" });
  known = JSON.stringify(draft());
}

export function storeDraft() {
  if (known === JSON.stringify(draft())) return;
  known = JSON.stringify(draft());
  writeDraft(placeKey(), draft());
}

export function leavePlace() {
  Object.assign(place(), { scroll: byId("code").scrollTop, side: byId("side").scrollTop });
}

export function storePlaces() {
  try {
    sessionStorage.setItem(PLACES, JSON.stringify(Object.fromEntries(places)));
  } catch {
    // With no storage, one's place lasts as long as the page.
  }
}

export function returnToPlace() {
  const { scroll, side } = place();
  const [code, start] = [byId("code"), document.querySelector("#files .start")];
  code.scrollTop = scroll ?? 0;
  if (scroll === undefined && start) code.scrollTop = start.getBoundingClientRect().top - code.getBoundingClientRect().top - 32;
  byId("side").scrollTop = side ?? 0;
}

/** Show the file and the line that the place has. */
export function drawPlace() {
  const [here, files] = [place(), [...document.querySelectorAll("#files .file")]];
  if (!files[here.file]) here.file = 0;
  files.forEach((file, at) => {
    file.hidden = at !== here.file;
    byId(`tab-${at}`).setAttribute("aria-pressed", at === here.file);
  });
  document.querySelector(".line.chosen")?.classList.remove("chosen");
  const line = here.line && byId(here.line);
  if (line) line.classList.add("chosen");
  else here.line = "";
  const how = sheet().manual ? "A digit pins its item here, and C a comment." : "C pins a comment here.";
  if (here.held && !byId(here.held)) here.held = "";
  const name = commentLine() && byId(commentLine()).dataset.name;
  const held = here.text.trim() ? "Your comment is pinned here, but a digit is not." : "C pins a comment here too, but a digit is not pinned.";
  byId("line-idle").hidden = Boolean(name);
  byId("line-chosen").textContent = name && `At ${name}. ${line ? how : held} Esc lets go.`;
  byId("comment-pin").hidden = !name;
  byId("comment-pin").textContent = name && `At ${name}`;
  storeDraft();
}

export function showFile(at) {
  const here = place();
  here.scrolls = { ...here.scrolls, [here.file]: byId("code").scrollTop };
  if (at !== here.file) letGo();
  here.file = at;
  drawPlace();
  byId("code").scrollTop = here.scrolls[here.file] ?? 0;
}

export function showLine(id) {
  const line = byId(id);
  if (!line) return;
  showFile([...document.querySelectorAll("#files .file")].indexOf(line.closest(".file")));
  line.scrollIntoView({ block: "center" });
  line.animate([{ backgroundColor: "#f0c56380" }, {}], 1200);
}

export function chooseLine(id) {
  Object.assign(place(), { line: id, held: "" });
  drawPlace();
}

/** Choose the next line up or down, or to begin with the task's function or the first line in view. */
export function stepLine(step) {
  const lines = [...document.querySelectorAll("#files .file:not([hidden]) .line[id]")];
  const at = lines.findIndex((line) => line.id === place().line);
  const { top, bottom } = byId("code").getBoundingClientRect();
  const inView = lines.filter((line) => line.getBoundingClientRect().top >= top && line.getBoundingClientRect().top < bottom);
  const line = at >= 0 ? lines[at + step] : (inView.find((each) => each.matches(".start")) ?? inView[0] ?? lines[0]);
  if (!line) return;
  chooseLine(line.id);
  line.scrollIntoView({ block: "nearest" });
}

/** A line's id, as the server takes it. */
export function pin(id) {
  if (!id) return {};
  const [source, line] = id.slice(1).split("-").map(Number);
  return { source, line };
}
