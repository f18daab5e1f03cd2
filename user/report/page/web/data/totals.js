// The figures and tables of a view: the summary's for the whole log, and else the events' own.
import { NS_PER_MS } from "../time.js";
import { count, duration } from "../units.js";
import { phaseTable } from "./phases.js";
import { grouped, percentile, sortedValues, tableByName, timeWithin, total } from "./statistics.js";

const PER_MILLE = [500, 750, 900, 950, 990, 999, 1000];

const everyRow = (series) => series.within(-Infinity, Infinity);
const eventsIn = (series, rows) => total(rows, (row) => series.count[row]);

function summaryTotals({ headline, report: { summary } }) {
  return {
    ...summary,
    isLowerBound: summary.incomplete,
    spanNs: headline.traced,
    pauses: headline.pauses,
    max: headline.max,
    allocationRate: headline.allocation_rate,
    live: headline.live,
    limit: headline.limit,
    caveats: [],
  };
}

function heapTotals({ heap, headline }, from, to) {
  const named = grouped(heap.within(from, to), (row) => heap.name(row));
  const sum = (name) => total(named.get(name) ?? [], (row) => heap.sum[row]);
  const latest = (name) => heap.value[named.get(name)?.at(-1)];

  return {
    allocationRate: (1e9 * sum("allocated_bytes")) / sum("allocation_ns"),
    live: latest("live_bytes"),
    limit: latest("heap_max_bytes") ?? headline.limit,
  };
}

// From the events that the page has descriptions of.
function phaseTotals(process, rows, from, to) {
  const [pauses, cycles] = ["pause", "cycle"].map((kind) => process.descriptions(kind, from, to));
  const all =
    eventsIn(process.events.pause, rows.pause) + eventsIn(process.events.cycle, rows.cycle);
  const some = pauses.length + cycles.length;
  const causes = grouped(
    pauses.flatMap((pause) => pause.causes ?? []),
    ([cause]) => cause,
  );

  return {
    phase: {
      ...phaseTable([...pauses.flatMap((pause) => pause.collections ?? []), ...cycles]),
      caveat:
        some < all &&
        `These are the phases of the ${count(some)} longest of ${count(all)} pauses and cycles.`,
    },
    causes:
      pauses.length === eventsIn(process.events.pause, rows.pause) &&
      [...causes].map(([cause, parts]) => [cause, total(parts, ([, ns]) => ns)]),
  };
}

function caveats(process, rows, listsAll, isMerged) {
  const { pause, stall } = process.events;

  return [
    !listsAll &&
      `The log lists ${count(eventsIn(pause, everyRow(pause)))} of the ` +
        `${count(process.headline.pauses)} pauses that its summary counts, ` +
        "and a range has only those.",
    process.slower_than && `The log has no event shorter than ${duration(process.slower_than)}.`,
    isMerged &&
      "The log is too long for every pause to be on the page. Like ones within " +
        `${duration(pause.slotNs)} are counted with the longest, so there are no percentiles.`,
    rows.stall.some((row) => stall.isSum(row)) &&
      "A sum of short waits counts whole where it begins.",
    pause.isRounded && `Lengths are rounded to three digits, and times to ${pause.unitMs}ms.`,
  ].filter(Boolean);
}

function eventTotals(process, rows, from, to) {
  const { pause, stall, cycle } = process.events;
  const timeOf = (series, some) => total(some, (row) => timeWithin(series, row, from, to));
  const sorted = sortedValues(pause, rows.pause);
  const { phase, causes } = phaseTotals(process, rows, from, to);
  const byMainCause = () =>
    [...grouped(rows.pause, (row) => pause.cause(row))].map(([cause, some]) => [
      cause,
      timeOf(pause, some),
    ]);
  const listsAll = !(eventsIn(pause, everyRow(pause)) < process.headline.pauses);
  const seesStalls = stall.length || process.report.summary?.stalled !== undefined;

  return {
    spanNs: (to - from) * NS_PER_MS,
    isLowerBound: !listsAll || process.slower_than > 0 || process.report.summary?.incomplete,
    stopped: timeOf(pause, rows.pause),
    stalled: seesStalls ? timeOf(stall, rows.stall) : undefined,
    pauses: eventsIn(pause, rows.pause),
    max: pause.value[pause.largest(rows.pause, 1)[0]],
    // Those of the slow pauses alone would pass for those of all.
    percentiles:
      sorted?.length && !process.slower_than
        ? PER_MILLE.map((rank) => [rank, percentile(sorted, rank)])
        : [],
    causes: (causes || byMainCause()).sort((a, b) => b[1] - a[1]),
    causesAreMain: !causes,
    tables: {
      pause: tableByName(pause, rows.pause, from, to),
      stall: tableByName(stall, rows.stall, from, to),
      collection: { ...tableByName(cycle, rows.cycle, from, to), title: "Cycles" },
      phase,
    },
    ...heapTotals(process, from, to),
    caveats: caveats(process, rows, listsAll, !sorted),
  };
}

// Its `rows` are those of each kind of event that are in the range.
export function rangeTotals({ process, from, to, isWhole }) {
  const rows = Object.fromEntries(
    Object.entries(process.events).map(([kind, series]) => [kind, series.within(from, to)]),
  );
  const isOfSummary = Boolean(process.report.summary) && (isWhole || process.summary_only);

  if (!isOfSummary && process.summary_only) return { rows, tables: {}, isUnknown: true };
  return {
    rows,
    isOfSummary,
    ...(isOfSummary ? summaryTotals(process) : eventTotals(process, rows, from, to)),
  };
}
