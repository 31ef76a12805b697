// Numbers, dates and lists, as people read them.

export const number = (value) => value.toLocaleString("en");
export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
export const dimensions = (file) => `${file.width} × ${file.height}`;
export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

// These two leave out what is falsy, so `condition && text` works.
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");
export const sentences = (...parts) => parts.filter(Boolean).join(" ");

export function bytes(size) {
  const step = Math.min(4, Math.floor(Math.log10(size || 1) / 3));
  const amount = size / 1000 ** step;
  return `${amount.toFixed(step && amount < 10 ? 1 : 0)} ${["B", "kB", "MB", "GB", "TB"][step]}`;
}

export function moment(time) {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

export function duration(seconds) {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}
