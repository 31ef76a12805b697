// Query pictures and sketches, kept in the browser so that a search's address outlives a reload.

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

async function store(key, value) {
  const queries = await shelf("readwrite");
  queries.put(value, key);
  const keys = await settled(queries.getAllKeys());
  for (const old of keys.slice(0, -MOST_KEPT)) queries.delete(old);
}

// Keys sort by time, so the oldest are dropped first.
export function keep(value, key = Date.now().toString(36)) {
  inMemory.set(key, value);
  store(key, value).catch(() => {}); // Where storage is refused, it lasts until a reload.
  return key;
}

export async function kept(key) {
  const stored = async () => settled((await shelf("readonly")).get(key));
  return inMemory.get(key) ?? stored().catch(() => undefined);
}
