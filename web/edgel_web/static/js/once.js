// Work that is done once for each key, and whose promise is kept in a map.

// A failed promise is forgotten, so that the next call tries again.
export function once(promises, key, work) {
  if (!promises.has(key)) {
    promises.set(key, work());
    promises.get(key).catch(() => promises.delete(key));
  }
  return promises.get(key);
}
