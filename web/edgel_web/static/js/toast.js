// Passing messages.

import { h } from "./dom.js";
import { refresh } from "./status.js";

export function toast(message, seconds = 5) {
  const element = h("p.toast", null, message);
  document.getElementById("toasts").append(element);
  setTimeout(() => element.remove(), seconds * 1000);
  return element;
}

// A handler that changes the library: a failure is said, and the status follows at once.
export function action(work) {
  return async (...given) => {
    try {
      await work(...given);
    } catch (error) {
      if (error.name !== "AbortError") toast(error.message, 9);
    }
    await refresh();
  };
}
