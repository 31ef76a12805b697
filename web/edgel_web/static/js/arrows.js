// The arrow keys.

const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// A key's step `[across, down]`, if it has one. With Alt or Command, arrows are the browser's Back and Forward.
export const stepOf = ({ key, altKey, metaKey }) => !altKey && !metaKey && STEPS[key];
