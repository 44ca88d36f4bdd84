// Shows a student's page as the server has it, with no page load, and saves. Nothing here changes a mark by itself.

import { ask, post, say } from "./desk.js";
import { byId, drawPlace, leavePlace, letGo, loadDraft, returnToPlace, sheet, storePlaces } from "./task_place.js";

/** Each part as the server last sent it. One that is still the same stays, with whatever was opened in it. */
const sent = new Map([...document.querySelectorAll("[data-part]")].map((part) => [part.id, part.outerHTML]));

export const parsed = (html) => new DOMParser().parseFromString(html, "text/html");

export async function show(url, { push = true } = {}) {
  const page = parsed(await ask(url));
  const [before, focused] = [{ ...sheet() }, document.activeElement];
  const moves = page.getElementById("sheet").dataset.url !== before.url;
  leavePlace();
  for (const part of page.querySelectorAll("[data-part]")) {
    const html = part.outerHTML;
    if (sent.get(part.id) !== html || (moves && part.id === "results")) byId(part.id).replaceWith(part);
    sent.set(part.id, html);
  }
  document.title = page.title;
  if (moves && push) remember(sheet().url);
  if (!focused.isConnected) ((focused.id && byId(focused.id)) || byId("code")).focus({ preventScroll: true });
  arrive(moves);
}

function remember(url) {
  try {
    history.pushState(null, "", url);
  } catch {
    // Browsers refuse this when it comes very often. Saves go by the page, not by its address.
  }
}

export function arrive(moved, { reloaded = false } = {}) {
  if (moved) loadDraft();
  if (moved && !reloaded) letGo();
  const column = document.querySelector(sheet().manual ? ".telling" : ".deciding");
  if (byId("results").parentNode !== column) column.append(byId("results"));
  drawPlace();
  returnToPlace();
  storePlaces();
  if (!moved) return;
  byId("arrival").textContent = document.title;
  document.querySelector("#tasks [aria-current]").scrollIntoView({ block: "nearest", inline: "nearest" });
  document.dispatchEvent(new Event("arrive"));
}

export const refresh = () => show(sheet().url);

/** Post, and say so once the server has. If something has changed under the page, show that and throw. */
export async function save(url, body) {
  say("Saving…");
  const answer = await post(url, body).catch(async (error) => {
    say("");
    if (error.status === 409) await refresh().catch(() => {});
    throw error;
  });
  say(answer.said);
  byId("undo").hidden = !answer.undo;
  byId("undo").dataset.url = answer.undo ?? "";
}

/** Save one of the server's actions on the student who is shown. */
export const decide = (action, body = {}) => save(`${sheet().url}/${action}`, { ...body, version: sheet().version });
