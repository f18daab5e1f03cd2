// One traced process: its entry from target_json.c, its report, and its series.
import { detailsBetween, detailsOf, KINDS } from "./details.js";
import { data, unpack } from "./packed.js";
import { Series } from "./series.js";

class Process {
  constructor(place) {
    const entry = data.targets[place];

    Object.assign(this, entry, { report: unpack(entry.report) });
    this.heap = new Series(data.heap, place, false);
    this.events = Object.fromEntries(
      KINDS.map((kind) => [kind, new Series(data[kind], place, true)]),
    );

    const starts = [this.heap, ...Object.values(this.events)].map(
      ({ time }) => time[0] ?? Infinity,
    );

    this.first = Math.floor(Math.min(entry.first / 1000, ...starts));
    this.last = Math.max(Math.ceil(entry.last / 1000), this.first + 1);
  }

  // The descriptions that there are of the events in a range.
  descriptions(kind, from, to) {
    const series = this.events[kind];
    const rows = series.within(from, to);

    return detailsBetween(kind, series.first + rows[0], series.first + rows.at(-1))
      .filter(([row]) => series.reaches(row - series.first, from))
      .map(([, details]) => details);
  }

  // Undefined if there is no such event.
  eventAt(kind, index) {
    const series = KINDS.includes(kind) && this.events[kind];

    if (!series || series.time[index] === undefined) return undefined;
    return {
      kind,
      index,
      time: series.time[index], // rounded down to `unitMs`
      end: series.end(index),
      unitMs: series.unitMs,
      ns: series.value[index],
      title: series.name(index),
      cause: series.cause(index),
      isSum: series.isSum(index),
      count: series.count[index],
      details: detailsOf(kind, series.first + index),
    };
  }
}

let latest;

// The one with that key or pid, or else the worst.
export function openProcess(key) {
  const place = data.targets.findIndex((entry) => entry.key === key || String(entry.pid) === key);
  const chosen = Math.max(place, 0);

  if (latest?.key !== data.targets[chosen].key) latest = new Process(chosen);
  return latest;
}
