// The moves that buttons and keys make.
import { go, view } from "./view.js";

const isInRange = (event) => event.time <= view.to && event.end >= view.from;
const around = (middle, span) => ({ from: middle - span / 2, to: middle + span / 2 });

// Below 1 it zooms in, on the open event if that is in sight.
export function zoom(factor) {
  const { from, to, open } = view;

  go(around(open && isInRange(open) ? open.time : (from + to) / 2, (to - from) * factor));
}

export function pan(direction) {
  const shift = Math.round((direction * (view.to - view.from)) / 2);

  go({ from: view.from + shift, to: view.to + shift });
}

export const showWhole = () => go({ from: view.process.first, to: view.process.last });
export const close = () => go({ open: undefined });

export function zoomTo(event) {
  go(around((event.time + event.end) / 2, Math.max(3 * (event.end - event.time), 1000)));
}

// The range follows an event that is out of sight.
function reveal(event, options) {
  if (!event) return;
  go(
    { open: event, ...(isInRange(event) ? {} : around(event.time, view.to - view.from)) },
    options,
  );
}

export function openLongest(kind) {
  const series = view.process.events[kind];

  reveal(view.process.eventAt(kind, series.largest(series.within(view.from, view.to), 1)[0]));
}

// To the next or the previous event of the open one's kind, or else to a pause at the range's edge.
export function step(direction) {
  const { process, from, to, open: current } = view;

  if (current) {
    reveal(process.eventAt(current.kind, current.index + direction), { inPlace: true });
  } else {
    reveal(
      process.eventAt("pause", process.events.pause.within(from, to).at(Math.min(direction, 0))),
    );
  }
}
