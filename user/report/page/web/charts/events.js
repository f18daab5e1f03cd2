// Pauses by their main cause, and stalls, as dots on a logarithmic scale of length.
import { data } from "../data/packed.js";
import { swatch } from "../dom.js";
import { stamp } from "../time.js";
import { duration, several } from "../units.js";
import { view } from "../view.js";
import { colour } from "./time_chart.js";

const EVERY_DOT_UP_TO = 3000;
const CELL_PIXELS = 4;
const CELLS_PER_DECADE = 14;
const CELLS_UP = 20 * CELLS_PER_DECADE;
const SHORTEST_NS = 100;
const STALL_SHAPES = [
  { isSum: false, label: "stall of one thread", pointStyle: "triangle" },
  { isSum: true, label: "short waits, added up", pointStyle: "rect" },
];

// In a crowd the dots would cover each other, so only each cell's longest is drawn.
function visibleRows(series, rows, width) {
  if (rows.length <= EVERY_DOT_UP_TO) return Array.from(rows);
  const cellMs = ((view.to - view.from) * CELL_PIXELS) / width;
  const cells = new Int32Array((Math.ceil(width / CELL_PIXELS) + 1) * CELLS_UP).fill(-1);

  for (const row of rows) {
    const across = Math.floor(Math.max(series.time[row] - view.from, 0) / cellMs);
    const up = Math.floor(Math.log10(series.value[row] + 1) * CELLS_PER_DECADE);
    const cell = across * CELLS_UP + up;

    if (cells[cell] < 0 || series.value[cells[cell]] < series.value[row]) cells[cell] = row;
  }
  return Array.from(cells.filter((row) => row >= 0));
}

function points(kind, width) {
  const series = view.process.events[kind];

  return visibleRows(series, series.within(view.from, view.to), width).map((index) => ({
    x: Math.max(series.time[index], view.from),
    y: Math.max(series.value[index], SHORTEST_NS),
    kind,
    index,
    cause: series.cause(index),
  }));
}

// From a power of ten below the shortest to one above the longest.
function lengthAxis(all) {
  const decades = all.length ? all.map(({ y }) => Math.log10(y)) : [6];
  const low = Math.ceil(decades.reduce((a, b) => Math.min(a, b)) - 0.05) - 1;
  const high = Math.floor(decades.reduce((a, b) => Math.max(a, b)) + 0.05) + 1;
  const values = Array.from({ length: high - low + 1 }, (_, i) => 10 ** (low + i));

  return {
    type: "logarithmic",
    min: values[0],
    max: values.at(-1),
    ticksOf: () => values.map((value) => ({ value, label: duration(value).replace(/\.0+/, "") })),
  };
}

export function describeEvent({ kind, index }) {
  const { time, ns, title, cause, count, isSum } = view.process.eventAt(kind, index);

  return [
    `${duration(ns)}  ${title}`.slice(0, 90),
    kind === "pause" && `mostly: ${data.causes[cause][1]}`,
    count > 1 && `${isSum ? "the sum" : "the longest"} of ${several(count, isSum ? "wait" : kind)}`,
    stamp(time),
  ].filter(Boolean);
}

export function eventContents(width) {
  const [pauses, stalls] = [points("pause", width), points("stall", width)];
  const radius = pauses.length + stalls.length > 1000 ? 2.2 : 3.5;
  const groups = [
    ...STALL_SHAPES.map(({ isSum, ...shape }) => ({
      ...shape,
      key: "stall",
      radius: radius + 1,
      data: stalls.filter(({ index }) => view.process.events.stall.isSum(index) === isSum),
    })),
    ...data.causes.map(([key, label], cause) => ({
      key,
      label,
      radius,
      data: pauses.filter((point) => point.cause === cause),
    })),
  ].filter((group) => group.data.length);

  return {
    // The first is drawn on top, so the rare ones go there.
    datasets: groups.map((group) => ({
      ...group,
      order: group.data.length,
      backgroundColor: colour(group.key),
      borderWidth: 0,
    })),
    y: lengthAxis([...pauses, ...stalls]),
    legend: groups.length
      ? groups.map(({ key, label, pointStyle = "circle" }) => swatch(`${key}.${pointStyle}`, label))
      : "none in this range",
    describe: describeEvent,
    options: { rings: ["pause", "stall"] },
  };
}
