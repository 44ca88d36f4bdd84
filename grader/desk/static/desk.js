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

/** Say something in passing, such as "Saved". */
export function say(text) {
  document.getElementById("status").textContent = text;
}

/** Show a failure until it is replaced, or cleared with "". */
export function fail(text) {
  document.getElementById("failure").textContent = text;
  if (text) say("");
}
