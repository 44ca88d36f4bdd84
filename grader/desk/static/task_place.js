// One's place on each student's page (file, scroll, line) and what was typed there. It outlasts Back and a reload.

export const byId = (id) => document.getElementById(id);
export const sheet = () => byId("sheet").dataset;

const places = new Map(Object.entries(stored()));

function stored() {
  try {
    return JSON.parse(sessionStorage.getItem("places")) ?? {};
  } catch {
    return {};
  }
}

export function place() {
  const { url, label } = sheet();
  if (!places.has(url)) places.set(url, { label, file: 0, line: "", text: "", replaces: "" });
  return places.get(url);
}

/** Each [address, place] that has a comment which was never saved. */
export const drafts = () => [...places].filter(([, each]) => each.text.trim());

export function leavePlace() {
  Object.assign(place(), { scroll: byId("code").scrollTop, side: byId("side").scrollTop });
}

export function storePlaces() {
  try {
    sessionStorage.setItem("places", JSON.stringify(Object.fromEntries(places)));
  } catch {
    // With no storage, drafts last as long as the page, which warns before it is left.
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
  byId("line-idle").hidden = Boolean(line);
  byId("line-chosen").textContent = line ? `At ${line.dataset.name}. ${how} Esc lets go.` : "";
  byId("comment-pin").hidden = !line;
  byId("comment-pin").textContent = line ? `At ${line.dataset.name}` : "";
}

export function showFile(at) {
  const here = place();
  here.scrolls = { ...here.scrolls, [here.file]: byId("code").scrollTop };
  if (at !== here.file) Object.assign(here, { file: at, line: "" });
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
  place().line = id;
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
