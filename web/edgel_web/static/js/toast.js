// Passing messages.

import { button, h } from "./dom.js";

// `undo`, if given, is offered as a button. A message with no end in time is removed by its caller.
export function toast(message, { seconds = 5, undo } = {}) {
  const toasts = document.getElementById("toasts");
  const undoOnce = (event) => {
    undo(event);
    element.remove();
  };
  const element = h("p.toast", h("span", message), undo && button("Undo", null, undoOnce));
  toasts.append(element);
  // Shown anew, it lies above any open dialog.
  toasts.hidePopover();
  toasts.showPopover();
  if (seconds < Infinity) setTimeout(() => element.remove(), seconds * 1000);
  return element;
}
