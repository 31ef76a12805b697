// Work that takes the place of earlier work, whose late answer must then not be shown.

// Gives a function that gives a new signal and aborts its last one. Any of `ends` aborts it too.
export function signalSeries(...ends) {
  let latest;
  return () => {
    latest?.abort();
    latest = new AbortController();
    return AbortSignal.any([latest.signal, ...ends]);
  };
}
