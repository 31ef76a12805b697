// Query pictures, kept in the browser so that a search's address outlives a reload.

import { once } from "./once.js";

const MOST_KEPT = 40;
const inMemory = new Map();

async function shelf(mode) {
  const opening = indexedDB.open("edgel");
  opening.onupgradeneeded = () => opening.result.createObjectStore("queries");
  const database = await settled(opening);
  const transaction = database.transaction("queries", mode);
  database.close();
  return transaction.objectStore("queries");
}

function settled(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

async function store(key, file) {
  const queries = await shelf("readwrite");
  queries.put(file, key);
  const keys = await settled(queries.getAllKeys());
  for (const old of keys.slice(0, -MOST_KEPT)) queries.delete(old);
}

// Keeps a copy of the file's bytes, since the file itself may be renamed or changed on disk.
// Keys sort by time, so the oldest are dropped first.
export async function keep(file) {
  const key = Date.now().toString(36);
  const copy = new File([await file.arrayBuffer()], file.name, { type: file.type });
  inMemory.set(key, Promise.resolve(copy));
  if (inMemory.size > MOST_KEPT) inMemory.delete(inMemory.keys().next().value);
  store(key, copy).catch(() => {}); // Where storage is refused, it lasts until a reload.
  return key;
}

// Gives the same object each time, or undefined if this browser does not have the file.
export function kept(key) {
  const stored = async () => settled((await shelf("readonly")).get(key));
  return once(inMemory, key, () => stored().catch(() => undefined));
}
