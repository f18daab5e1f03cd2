// Tells a drag across a chart from a click on it, with a mouse or a finger, and shows the stretch.
import { element } from "../dom.js";

const MIN_DRAG_PIXELS = 5;

// All positions are in pixels from the node's corner. `bounds()` has the `left` and `right` limits.
export function watchDrags(node, { bounds, onDrag, onClick }) {
  const band = node.appendChild(element("div.band", { hidden: true }));
  let start;

  const xOf = (event) => event.clientX - node.getBoundingClientRect().left;
  const inside = (x) => Math.min(Math.max(x, bounds().left), bounds().right);
  const stretch = (event) => [inside(start), inside(xOf(event))].sort((a, b) => a - b);
  const cancel = () => {
    start = undefined;
    band.hidden = true;
  };

  node.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    start = xOf(event);
    node.setPointerCapture(event.pointerId);
  });
  node.addEventListener("pointermove", (event) => {
    if (start === undefined) return;
    const [left, right] = stretch(event);

    Object.assign(band.style, { left: `${left}px`, width: `${right - left}px` });
    band.hidden = right - left < MIN_DRAG_PIXELS;
  });
  node.addEventListener("pointerup", (event) => {
    if (start === undefined) return;
    const [left, right] = stretch(event);

    cancel();
    if (right - left >= MIN_DRAG_PIXELS) onDrag(left, right);
    else onClick(xOf(event), event.clientY - node.getBoundingClientRect().top);
  });
  node.addEventListener("pointercancel", cancel);
}
