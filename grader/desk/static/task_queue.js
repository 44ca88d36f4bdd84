// Does one thing at a time, in the order asked, so that each key lands on the student that the keys before it led to.

import { fail, sayWaiting } from "./desk.js";

const waiting = [];
let running = false;
let paused = false;
let atTheFront = false;

export const isBusy = () => running;
export const isPaused = () => paused;

export function enqueue(job) {
  if (atTheFront) waiting.unshift(job);
  else waiting.push(job);
  if (running) sayWaiting(waiting.length);
  else run();
}

/** Do something now. The job that it asks for, if any, comes before those that wait. */
export function first(action) {
  atTheFront = true;
  try {
    action();
  } finally {
    atTheFront = false;
  }
}

/** What waits was meant for a page that never came. */
export function dropWaiting() {
  waiting.length = 0;
  sayWaiting(0);
}

export function resume() {
  paused = false;
  fail("");
}

async function run() {
  running = true;
  document.body.dataset.busy = "";
  while (waiting.length) {
    try {
      const job = waiting.shift();
      sayWaiting(waiting.length);
      await job();
    } catch (error) {
      dropWaiting();
      report(error);
    }
  }
  running = false;
  delete document.body.dataset.busy;
}

function report(error) {
  const problem = document.querySelector("dialog[open] .problem");
  if (problem) {
    problem.textContent = error.message;
    return;
  }
  // A quick typist is already pressing the next keys, and has not read this yet.
  paused = true;
  fail(`${error.message} The keys are paused: press Esc to go on.`);
}
