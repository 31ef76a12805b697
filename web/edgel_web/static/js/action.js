// Clicks that do something on the server.

import { config } from "./config.js";
import { button } from "./dom.js";
import { refresh } from "./status.js";
import { toast } from "./toast.js";

const FAILURE_SECONDS = 9;
const working = new WeakSet();

function tell(error) {
  if (error?.name !== "AbortError") toast(error?.message ?? String(error), { seconds: FAILURE_SECONDS });
}

export const tellUncaughtErrors = () => addEventListener("unhandledrejection", ({ reason }) => tell(reason));

// Runs `work`, says why if it fails, and then brings the status up to date.
export async function attempt(work) {
  try {
    await work();
  } catch (error) {
    tell(error);
  }
  await refresh();
}

// A click handler that attempts `work`. Its button takes no other click meanwhile.
export function action(work) {
  return async ({ currentTarget: control }) => {
    if (working.has(control)) return;
    working.add(control);
    control.ariaBusy = true;
    await attempt(work);
    control.ariaBusy = null;
    working.delete(control);
  };
}

export const actionButton = (label, shape, work, kind) => button(label, shape, action(work), kind);

// One that changes the library. A read-only sign-in gets none.
export function writeButton(label, shape, work, kind = ".quiet") {
  return !config.readOnly && actionButton(label, shape, work, kind);
}

// The second click of a double click would land on whatever the first one moved under the pointer.
// Controls that are meant to be clicked quickly again say so with `data-repeats`.
export function ignoreDoubleClicks() {
  let began = false;
  const ignore = (event) => {
    if (event.detail < 2)
      began = Boolean(event.target.closest(":is(a, button, summary):not([data-repeats])"));
    else if (began) {
      event.preventDefault();
      event.stopPropagation();
    }
  };
  for (const kind of ["mousedown", "click"]) addEventListener(kind, ignore, { capture: true });
}
