// Copying text, also where browsers withhold the clipboard API: on plain HTTP from another machine.

import { action } from "../action.js";
import { h, iconButton } from "../dom.js";
import { toast } from "../toast.js";

export async function copy(text, what) {
  if (navigator.clipboard) await navigator.clipboard.writeText(text);
  else {
    const [holder, focused] = [h("textarea", text), document.activeElement];
    (focused.closest("dialog") ?? document.body).append(holder);
    holder.select();
    const copied = document.execCommand("copy");
    holder.remove();
    focused.focus({ preventScroll: true });
    if (!copied) throw new Error("This browser does not let the page copy.");
  }
  toast(`Copied ${what}.`, { seconds: 2 });
}

export function copyButton(text, what) {
  const onclick = action(() => copy(text, what));
  return iconButton(`Copy ${what}`, "duplicates", onclick);
}
