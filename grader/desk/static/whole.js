// The pages about the class, and about a student's whole submission.

import { ask, fail, post, say } from "./desk.js";

const TYPED = "input:not([type=hidden]), textarea";
let saving = false;

/** Show the page as it now is, keeping what is typed, open and focused in every form but the one that was `saved`. */
async function showAgain(saved) {
  const fresh = new DOMParser().parseFromString(await ask(location.href), "text/html").querySelector("main");
  const old = document.querySelector("main");
  const twin = (element) => element?.id && fresh.querySelector(`#${CSS.escape(element.id)}`);
  for (const field of old.querySelectorAll(TYPED)) {
    const form = field.form !== saved && twin(field.form);
    if (form) form.elements[field.name].value = field.value;
  }
  for (const details of old.querySelectorAll("details[open]")) {
    if (!details.contains(saved) && twin(details)) twin(details).open = true;
  }
  const active = document.activeElement;
  const closed = saved && twin(saved.closest("details"))?.querySelector("summary");
  const heading = active.closest("section")?.querySelector("h2");
  const focus = closed || twin(active.form)?.querySelector(active.name ? `[name=${active.name}]` : "button") || twin(heading);
  old.replaceWith(fresh);
  if (focus?.matches?.("h2")) focus.tabIndex = -1;
  focus?.focus?.({ preventScroll: true });
}

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (saving) return;
  saving = true;
  const form = event.target;
  let saved = false;
  say("Saving…");
  try {
    await post(form.dataset.url, Object.fromEntries(new FormData(form)));
    saved = true;
    await showAgain(form);
    fail("");
    say("Saved");
  } catch (error) {
    if (error.status === 409) await showAgain(null).catch(() => {});
    fail(saved ? `Saved, but the page can't be shown again. ${error.message}` : error.message);
  } finally {
    saving = false;
  }
});

async function write(button, start) {
  const label = button.textContent;
  button.disabled = true;
  button.textContent = "Writing…";
  fail("");
  say("Writing the reports. You can go on marking.");
  try {
    if (start) await post(button.dataset.write, {});
    while ((await ask(button.dataset.state)).working) await new Promise((done) => setTimeout(done, 250));
    location.assign(button.dataset.write);
  } catch (error) {
    fail(error.message);
    button.disabled = false;
    button.textContent = label;
  }
}

const writeButton = document.getElementById("write");
writeButton?.addEventListener("click", () => write(writeButton, true));
if (writeButton?.hasAttribute("data-working")) write(writeButton, false);

const find = document.getElementById("find");
function filter() {
  const wanted = find.value.trim().toLowerCase();
  for (const row of document.querySelectorAll("#class tbody tr")) {
    row.hidden = !row.cells[0].textContent.toLowerCase().includes(wanted);
  }
}
find?.addEventListener("input", filter);

addEventListener("pageshow", (event) => {
  // A page that the browser kept for Back has old totals.
  if (event.persisted) location.reload();
  else if (find?.value) filter();
});

addEventListener("beforeunload", (event) => {
  if ([...document.querySelectorAll(`form :is(${TYPED})`)].some((field) => field.value)) event.preventDefault();
});
