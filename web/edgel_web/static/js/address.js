// The page's addresses, `#/view?name=value`, and query strings that any file name survives.
// A byte that is not UTF-8 reaches the page as a lone surrogate, U+DC80 to U+DCFF.

const STRAY_BYTE = /([\udc80-\udcff])/u;
const ESCAPED_CHARACTER =
  /%[0-7][\da-f]|%[cd][\da-f]%[89ab][\da-f]|%e[\da-f](?:%[89ab][\da-f]){2}|%f[0-4](?:%[89ab][\da-f]){3}|%[\da-f]{2}/gi;

function encode(text) {
  const escaped = (byte) => `%${(byte.charCodeAt(0) - 0xdc00).toString(16).toUpperCase()}`;
  const parts = String(text).split(STRAY_BYTE);
  return parts.map((part, i) => (i % 2 ? escaped(part) : encodeURIComponent(part))).join("");
}

function decode(text) {
  const stray = (_, hex) => String.fromCharCode(0xdc00 + parseInt(hex, 16));
  return text.replace(ESCAPED_CHARACTER, (bytes) => {
    try {
      return decodeURIComponent(bytes);
    } catch {
      return bytes.replace(/%(..)/g, stray);
    }
  });
}

export function queryString(params) {
  const pairs = Object.entries(params ?? {}).flatMap(([name, values]) =>
    [values]
      .flat()
      .filter((value) => value != null && value !== "")
      .map((value) => `${name}=${encode(value).replace(/%2F|%2C/g, decodeURIComponent)}`),
  );
  return pairs.length ? `?${pairs.join("&")}` : "";
}

export function addressOf(view, params) {
  return `#/${view}${queryString(params)}`;
}

export function currentAddress() {
  const [, view, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  const params = {};
  for (const pair of query.split("&").filter(Boolean)) {
    const [, name, value] = pair.match(/^([^=]*)=?(.*)$/s);
    params[name] = decode(value);
  }
  return { view, params };
}

// The items of a param that holds a list.
export const listIn = (params, name) => params[name]?.split(",") ?? [];
