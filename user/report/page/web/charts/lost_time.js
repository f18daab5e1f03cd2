// The share of time stopped and stalled. It shows a burst of short pauses, which dots cannot.
import { timeWithin } from "../data/statistics.js";
import { NS_PER_MS, stamp } from "../time.js";
import { duration, share } from "../units.js";
import { view } from "../view.js";
import { axisFromZero, line, lineLegend } from "./lines.js";

const PIXELS_PER_SLOT = 6;
// With fewer events in a slot, the line would only repeat their dots.
const EVENTS_PER_SLOT = 4;
const MIN_SLOTS = 12;
// In millionths.
const STEPS = [2, 3, 4, 5, 6, 7, 8].flatMap((power) =>
  [1, 2, 5].map((digit) => digit * 10 ** power),
);

function shares(series, slots, slotMs) {
  const { from, to } = view;
  const ns = new Float64Array(slots);
  const slotAt = (ms) => Math.min(Math.max(Math.floor((ms - from) / slotMs), 0), slots - 1);

  for (const row of series.within(from, to)) {
    const [first, last] = [slotAt(series.time[row]), slotAt(series.end(row))];
    // Those that a row stands for besides its own are counted where it begins.
    const others = series.sum[row] - series.value[row];

    ns[first] += others;
    for (let slot = first; slot <= last; slot++) {
      const start = from + slot * slotMs;

      ns[slot] += Math.max(timeWithin(series, row, start, start + slotMs) - others, 0);
    }
  }
  return Array.from({ length: slots + 1 }, (_, slot) => ({
    x: from + slot * slotMs,
    y: (1e6 * ns[Math.min(slot, slots - 1)]) / (slotMs * NS_PER_MS),
  }));
}

export function lostTimeContents(width) {
  const { pause, stall } = view.process.events;
  const span = view.to - view.from;
  // A slot must be long beside those that rows were merged in, and a sum of waits is a second's.
  const hasSums = stall.within(view.from, view.to).some((row) => stall.isSum(row));
  const shortestMs = Math.max(
    (4 * Math.max(pause.slotNs, stall.slotNs)) / NS_PER_MS,
    hasSums ? 1000 : 0,
  );
  const events = pause.within(view.from, view.to).length + stall.within(view.from, view.to).length;
  const most = Math.min(width / PIXELS_PER_SLOT, Math.max(events / EVENTS_PER_SLOT, MIN_SLOTS));
  const slots = Math.max(Math.floor(Math.min(most, span / shortestMs)), 1);
  const datasets = [
    ["running", "stopped", pause],
    ["stall", "stalled, all threads added up", stall],
  ]
    .filter(([, , series]) => series.length)
    .map(([key, label, series]) =>
      line(key, label, shares(series, slots, span / slots), { stepped: true }),
    );

  return {
    datasets,
    y: axisFromZero(datasets, 3, STEPS, share),
    legend: [lineLegend(datasets), `in each ${duration((span / slots) * NS_PER_MS)}`],
    describe: ({ x, y }, { label }) => [`${share(y)} ${label}`, `from ${stamp(x)}`],
  };
}
