// What the page shows. It is kept in the URL's fragment and nowhere else, so that a link, Back and
// a reload all bring the same view.
import { openProcess } from "./data/process.js";
import { rfc3339 } from "./time.js";

const MIN_SPAN_MS = 2;

export const view = {};
let onChange;

function rangeWithin({ first, last }, from, to) {
  const span = Math.min(Math.max(Math.ceil(to) - Math.floor(from), MIN_SPAN_MS), last - first);
  const start = Math.min(Math.max(Math.floor(from), first), last - span);

  return { from: start, to: start + span };
}

function read() {
  const given = new URLSearchParams(location.hash.slice(1));
  const process = openProcess(given.get("process"));
  const from = Math.max(Date.parse(given.get("from")) || 0, process.first);
  const to = Math.min(Date.parse(given.get("to")) || Infinity, process.last);
  const range = from < to ? rangeWithin(process, from, to) : rangeWithin(process, 0, Infinity);
  const [kind, number] = (given.get("open") ?? "").split("-");

  return {
    process,
    ...range,
    isWhole: range.from === process.first && range.to === process.last,
    open: process.eventAt(kind, Number(number) - 1),
    zone: given.get("zone") === "local" ? "local" : "utc",
  };
}

function update() {
  const before = { ...view };

  Object.assign(view, read());
  onChange(before);
}

export function watchView(callback) {
  onChange = callback;
  window.addEventListener("hashchange", update);
  update();
}

// That of the view with some of `process` (a key), `from`, `to`, `open` and `zone` changed.
export function fragment(changes) {
  const { process: current, zone } = view;
  const next = changes.process ? { zone, ...changes } : { ...view, ...changes };
  const range = changes.process ? {} : rangeWithin(current, next.from, next.to);
  const isPart = range.from > current.first || range.to < current.last;
  const parts = [
    `process=${changes.process ?? current.key}`,
    isPart && `from=${rfc3339(range.from)}&to=${rfc3339(range.to)}`,
    next.open && `open=${next.open.kind}-${next.open.index + 1}`,
    next.zone === "local" && "zone=local",
  ];

  return `#${parts.filter(Boolean).join("&")}`;
}

// With `inPlace`, Back does not return to the view before.
export function go(changes, { inPlace = false } = {}) {
  const next = fragment(changes);

  if (next === fragment({})) return;
  history[inPlace ? "replaceState" : "pushState"](null, "", next);
  update();
}
