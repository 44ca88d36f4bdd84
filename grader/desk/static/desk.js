// What every page of the desk needs: to ask the server, and to say how that went.

const NO_ANSWER = "The desk does not answer. Is “grader mark” still running? Keep this page open until you have copied what you typed.";

/** The server's answer. Throws an Error in words for the marker, with the `status` if there was one. */
export async function ask(url, options = {}) {
  const lead = options.method === "POST" ? "Not saved. " : "";
  let response, text;
  try {
    response = await fetch(url, options);
    text = await response.text();
  } catch {
    throw new Error(lead + NO_ANSWER);
  }
  const isJson = response.headers.get("Content-Type")?.startsWith("application/json");
  const answer = isJson ? JSON.parse(text) : text;
  if (response.ok) return answer;
  const isPlain = response.headers.get("Content-Type")?.startsWith("text/plain");
  const words = isJson ? answer.error : lead + (isPlain ? text : `The desk answered ${response.status} ${response.statusText}.`);
  throw Object.assign(new Error(words), { status: response.status });
}

export function post(url, body) {
  return ask(url, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
}

let said = "";
let waiting = 0;

/** Say something in passing, such as "Saved". It is held back while keys wait, since it would seem to be of them. */
export function say(text) {
  said = text;
  const status = document.getElementById("status");
  const words = waiting ? `Saving… ${waiting} ${waiting === 1 ? "key waits" : "keys wait"}` : said;
  if (status.textContent !== words) status.textContent = words;
}

export function sayWaiting(count) {
  waiting = count;
  say(said);
}

/** Show a failure until it is replaced, or cleared with "". */
export function fail(text) {
  document.getElementById("failure").textContent = text;
  if (text) say("");
}

// Comments that were never saved. Each has its own entry in localStorage, so that two tabs don't overwrite each other's.

export const seat = JSON.parse(document.querySelector("[data-seat]").dataset.seat);
const PREFIX = `draft ${seat.key} `;
/** The drafts that the browser would not store. They last as long as the page. */
export const unstored = new Map();

export const draftKey = (task, handle) => PREFIX + JSON.stringify([task, handle]);

export function readDraft(key) {
  try {
    return unstored.get(key) ?? JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

/** With null, forget it. */
export function writeDraft(key, draft) {
  unstored.delete(key);
  try {
    if (draft) localStorage.setItem(key, JSON.stringify(draft));
    else localStorage.removeItem(key);
  } catch {
    if (draft) unstored.set(key, draft);
  }
  drawDrafts();
}

function storedKeys() {
  try {
    return Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
  } catch {
    return [];
  }
}

function keyedDrafts() {
  return [...new Set([...storedKeys(), ...unstored.keys()])].flatMap((key) => {
    const [[id, handle], draft] = [JSON.parse(key.slice(PREFIX.length)), readDraft(key)];
    const [, title, address] = seat.tasks.find(([each]) => each === id) ?? [];
    if (!draft || !address) return [];
    // It may have been typed at a desk that showed names.
    const name = seat.anonymous ? `Student ${handle.slice(0, 5)}` : draft.label;
    return [{ key, label: seat.tasks.length > 1 ? `${name} (${title})` : name, url: address + handle }];
  }).sort((one, other) => one.label.localeCompare(other.label));
}

/** This marker's unsaved comments on this assignment. */
export const drafts = () => keyedDrafts().map(({ label, url }) => ({ label, url }));

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

function draftRow({ key, label, url }) {
  const [row, link] = [element("li"), element("a", { href: url, textContent: label })];
  const button = element("button", { type: "button", className: "quiet", textContent: "Discard", ariaLabel: `Discard the comment for ${label}` });
  link.dataset.do = "go";
  button.addEventListener("click", () => {
    if (!confirm(`Discard the unsaved comment for ${label}?\n\n${readDraft(key)?.text ?? ""}`)) return;
    writeDraft(key, null);
    document.dispatchEvent(new CustomEvent("discarded", { detail: key }));
  });
  row.append(link, " ", button);
  return row;
}

/** Fill each element that has `data-drafts`. */
export function drawDrafts() {
  const all = keyedDrafts();
  for (const holder of document.querySelectorAll("[data-drafts]")) {
    const [list, one] = [element("ul"), all.length === 1];
    const warning = `${all.length} ${one ? "comment is" : "comments are"} not saved, so the reports will lack ${one ? "it" : "them"}:`;
    list.append(...all.map(draftRow));
    holder.replaceChildren(...(all.length ? [element("p", { textContent: warning }), list] : []));
    holder.hidden = !all.length;
  }
  document.dispatchEvent(new Event("drafts"));
}

addEventListener("storage", drawDrafts);
addEventListener("pageshow", drawDrafts);
drawDrafts();
