// The live set against the limit, and the pools.
import { grouped } from "../data/statistics.js";
import { stamp } from "../time.js";
import { size } from "../units.js";
import { view } from "../view.js";
import { axisFromZero, line, lineLegend } from "./lines.js";

const STEPS = Array.from({ length: 64 }, (_, power) => 2 ** power);
const POOL = "pool ";
const POOL_COLOURS = ["eden", "survivor", "young", "old", "humongous", "metaspace"];
const DOTS_UP_TO = 80;

// Map from each name in a process's series of the heap to its points.
export function heapLines({ heap, report }) {
  const lines = new Map(
    [...grouped(heap.within(-Infinity, Infinity), (row) => heap.name(row))].map(([name, rows]) => [
      name,
      rows.map((row) => ({ x: heap.time[row], y: heap.value[row] })),
    ]),
  );
  const kept = (report.summary?.live_set ?? []).map(([us, y]) => ({ x: us / 1000, y }));

  // A log that lists only some collections, or none, still has its summary's history.
  if (kept.length > (lines.get("live_bytes")?.length ?? 0)) lines.set("live_bytes", kept);
  return lines;
}

const isPoolInUse = ([name, points]) => name.startsWith(POOL) && points.some(({ y }) => y);

export const hasPools = (lines) => [...lines].some(isPoolInUse);

// Those in the range and one on either side. Of a crowd, each pixel keeps its lowest and highest.
function visible(points = [], width) {
  const { from, to } = view;
  const inside = points.filter((_, i) => !(points[i + 1]?.x < from || points[i - 1]?.x > to));
  const columns = grouped(inside, ({ x }) => Math.floor(((x - from) / (to - from)) * width));

  return [...columns.values()].flatMap((column) => {
    const byValue = [...column].sort((a, b) => a.y - b.y);

    return column.filter((point) => point === byValue[0] || point === byValue.at(-1));
  });
}

function contents(all) {
  const datasets = all.filter(({ data }) => data.length);

  return {
    datasets,
    y: axisFromZero(datasets, 5, STEPS, size),
    legend: lineLegend(datasets),
    describe: ({ x, y }, { label }) => [`${size(y)} ${label}`, stamp(x)],
  };
}

// The limit holds until it changes.
function limitLine(lines, width) {
  const known = visible(lines.get("heap_max_bytes"), width);
  const [first, last] = [known[0]?.y, known.at(-1)?.y].map((y) => y ?? view.process.headline.limit);
  const points = [
    { x: Math.min(view.from, known[0]?.x ?? Infinity), y: first },
    ...known,
    { x: Math.max(view.to, known.at(-1)?.x ?? 0), y: last },
  ];

  return line("limit", "limit", first ? points : [], { borderDash: [6, 4], stepped: true });
}

export function heapContents(lines, width) {
  const [live, after, before] = ["live_bytes", "heap_after", "heap_before"].map((name) =>
    visible(lines.get(name), width),
  );
  const drawn = contents([
    line("live", "live set", live, { borderWidth: 3, radius: live.length <= DOTS_UP_TO ? 2.5 : 0 }),
    limitLine(lines, width),
    line("after", "after a collection", after, { borderWidth: 1 }),
    line("before", "before", before, { borderWidth: 1 }),
  ]);

  if (!live.length) drawn.legend.push("no live set: no collection covered the old generation");
  return drawn;
}

export const poolContents = (lines, width) =>
  contents(
    [...lines].filter(isPoolInUse).map(([name, points]) => {
      const pool = name.slice(POOL.length);

      return line(POOL_COLOURS.includes(pool) ? pool : "none", pool, visible(points, width));
    }),
  );
