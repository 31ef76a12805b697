// Modal dialogs. Back closes the topmost.

import { attempt } from "../action.js";
import { button, h, iconButton } from "../dom.js";
import { addDialogEntry } from "../history.js";

// Gives the dialog, and a signal that aborts when it closes.
export function openDialog(kind, label, ...children) {
  const dialog = h(`dialog.${kind}`, { "aria-label": label }, children);
  const closing = new AbortController();
  dialog.onclose = () => {
    closing.abort();
    dialog.remove();
  };
  // Both the backdrop and the dialog's own scroll bar have the dialog as their target.
  dialog.onmousedown = ({ target, clientX: x, clientY: y }) => {
    const { left, right, top, bottom } = dialog.getBoundingClientRect();
    if (target === dialog && (x < left || x > right || y < top || y > bottom)) dialog.close();
  };
  document.body.append(dialog);
  dialog.showModal();
  addDialogEntry();
  return { dialog, closed: closing.signal };
}

export const closeButton = () => iconButton("Close", "close", closeAround);

export function closeAround(event) {
  event.target.closest("dialog").close();
}

export function openSheet(kind, title, ...children) {
  const header = h("header", h("h2.grow", title), closeButton());
  return openDialog(`sheet.${kind}`, title, h(".sheet-body", header, children));
}

export const sheetFooter = (agree) => h("footer.actions", button("Cancel", null, closeAround), agree);

export function confirmThen(title, text, label, work) {
  const agree = (event) => {
    closeAround(event);
    attempt(work);
  };
  openSheet("confirm", title, h("p", text), sheetFooter(button(label, null, agree, ".danger")));
}
