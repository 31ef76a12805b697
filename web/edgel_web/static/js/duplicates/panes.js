// Two panes that zoom and move together. A click zooms to its spot, and a drag moves the picture.

import { fill, h } from "../dom.js";

// A pointer that moved less than this, in pixels, was a click.
const SHORTEST_DRAG = 4;

// The middle of what a pane shows, in fractions of its picture.
const centreOf = (pane) => [
  (pane.scrollLeft + pane.clientWidth / 2) / pane.scrollWidth,
  (pane.scrollTop + pane.clientHeight / 2) / pane.scrollHeight,
];

function centre(pane, [x, y]) {
  pane.scrollTo(x * pane.scrollWidth - pane.clientWidth / 2, y * pane.scrollHeight - pane.clientHeight / 2);
}

export function linkedPanes(onZoom) {
  const elements = ["Left picture", "Right picture"].map((label) =>
    h(".pane", { tabindex: 0, "aria-label": label }),
  );
  let zoomed = false;
  // Only the pane in the user's hand leads, or the two would push each other.
  let leader = null;

  function toggleZoom(spot = [0.5, 0.5]) {
    [zoomed, leader] = [!zoomed, null];
    for (const pane of elements) {
      pane.classList.toggle("zoomed", zoomed);
      centre(pane, spot);
    }
    onZoom(zoomed);
  }

  function dragOrZoom(pane, down) {
    const start = [pane.scrollLeft + down.clientX, pane.scrollTop + down.clientY];
    pane.setPointerCapture(down.pointerId);
    pane.onpointermove = ({ clientX, clientY }) => pane.scrollTo(start[0] - clientX, start[1] - clientY);
    pane.onlostpointercapture = () => (pane.onpointermove = pane.onpointerup = null);
    pane.onpointerup = ({ clientX, clientY }) => {
      if (Math.hypot(clientX - down.clientX, clientY - down.clientY) >= SHORTEST_DRAG) return;
      const { left, top, width, height } = pane.firstChild.getBoundingClientRect();
      toggleZoom([(clientX - left) / width, (clientY - top) / height]);
    };
  }

  elements.forEach((pane, side) => {
    pane.onwheel = pane.onkeydown = () => void (leader = pane);
    pane.onscroll = () => leader === pane && centre(elements[1 - side], centreOf(pane));
    pane.onpointerdown = (down) => {
      leader = pane;
      if (!down.button && down.target !== pane) dragOrZoom(pane, down);
    };
  });

  function show(pictures) {
    const spot = centreOf(elements[0]);
    elements.forEach((pane, side) => centre(fill(pane, pictures[side]), spot));
  }

  return { elements, show, toggleZoom };
}
