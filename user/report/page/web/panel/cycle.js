// One cycle as a timeline: its pauses, its phases and the stalls meanwhile.
import { phasesOf } from "../data/phases.js";
import { timeWithin, total } from "../data/statistics.js";
import { element, hint, html, percentage, swatch, table } from "../dom.js";
import { eventLink } from "../sections/event_lists.js";
import { NS_PER_MS } from "../time.js";
import { duration, several } from "../units.js";
import { view } from "../view.js";
import { phaseLabel, withParts } from "./collection.js";

const MAX_CYCLES = 3;
const MAX_PAUSES = 40;
const MAX_STALL_MARKS = 300;

// A pause begins a little before its cycle does, and times may be rounded.
const slackMs = () =>
  1 + Math.max(view.process.events.pause.unitMs, view.process.events.cycle.unitMs);
const during = (kind, event) =>
  view.process.events[kind].within(event.time - slackMs(), event.end + slackMs());

// By their ids, where the page has those, and else by their times alone.
function belongsTo(pause, cycle) {
  if (pause.details && cycle.details?.id !== undefined)
    return pause.details.ids?.includes(cycle.details.id);
  return pause.time <= cycle.end && pause.end >= cycle.time;
}

// The cycles that a pause is part of, or that ran during a stall.
export const cyclesAround = (event) =>
  Array.from(during("cycle", event), (row) => view.process.eventAt("cycle", row))
    .filter((cycle) =>
      event.kind === "stall"
        ? cycle.time <= event.end && cycle.end >= event.time
        : belongsTo(event, cycle),
    )
    .slice(0, MAX_CYCLES);

const pausesOf = (cycle) =>
  Array.from(during("pause", cycle), (row) => view.process.eventAt("pause", row)).filter((pause) =>
    belongsTo(pause, cycle),
  );

const startOf = (pause, cycle) => (pause.time - cycle.time) * NS_PER_MS;

// A runtime lists each pause of a cycle as a phase too, without its time to safepoint. This gives
// such a phase its `pause`: the nearest in time, or in order where a log has no starts.
function pairUp(phases, pauses, cycle) {
  const stopped = phases.filter(
    ({ level, concurrent }) => !concurrent && level === phases[0].level,
  );
  const unpaired = new Set(pauses);

  stopped.forEach((phase, i) => {
    const distance = (pause) =>
      Math.abs(startOf(pause, cycle) + pause.ns / 2 - phase.offset - (phase.ns ?? 0) / 2);
    const [nearest] = [...unpaired]
      .filter((pause) => distance(pause) <= pause.ns / 2 + slackMs() * NS_PER_MS)
      .sort((a, b) => distance(a) - distance(b));

    phase.pause =
      phase.offset === undefined && stopped.length === pauses.length ? pauses[i] : nearest;
    unpaired.delete(phase.pause);
  });
  return [...unpaired];
}

// A step is { label, ns, start, colour }, where `start` is in ns from the cycle's, if it is known.
function pauseStep(pause, cycle, name = pause.title) {
  const link = eventLink(pause, name);

  if (view.open.kind === "pause" && view.open.index === pause.index)
    link.setAttribute("aria-current", "true");
  return { label: link, ns: pause.ns, start: startOf(pause, cycle), colour: "pause" };
}

function phaseStep(phase, cycle) {
  const { pause, name, ns, offset, concurrent } = phase;

  if (!pause)
    return {
      label: phaseLabel(phase),
      ns,
      start: offset,
      colour: concurrent ? "concurrent" : "pause",
    };
  const step = pauseStep(pause, cycle, name);
  const isRounded = Math.max(pause.unitMs, cycle.unitMs) >= 1;

  // Where its own time is rounded, a pause is drawn to end as its phase does.
  return isRounded && offset + ns >= 0 ? { ...step, start: offset + ns - pause.ns } : step;
}

// The phases stay in their order, and each pause goes before the first that began after it.
function inOrder(phases, pauses) {
  const steps = [...phases];

  for (const pause of pauses) {
    const later = steps.findIndex(({ start }) => start > pause.start);

    steps.splice(later < 0 ? steps.length : later, 0, pause);
  }
  return steps;
}

// Sums of short waits have no place in time.
function stallStep(cycle) {
  const { stall } = view.process.events;
  const rows = stall.within(cycle.time, cycle.end).filter((row) => !stall.isSum(row));

  return (
    rows.length > 0 && {
      label: several(
        total(rows, (row) => stall.count[row]),
        "stall",
      ),
      ns: total(rows, (row) => timeWithin(stall, row, cycle.time, cycle.end)),
      colour: "stall",
      spans: stall
        .largest(rows, MAX_STALL_MARKS)
        .map((row) => ({
          start: (stall.time[row] - cycle.time) * NS_PER_MS,
          ns: (stall.end(row) - stall.time[row]) * NS_PER_MS,
        })),
    }
  );
}

function track(step, wholeNs) {
  const spans = step.spans ?? (step.start === undefined ? [] : [step]);

  return html(
    "div.track",
    spans.map(({ start, ns = 0 }) => {
      const [left, right] = [Math.max(start / wholeNs, 0), Math.min((start + ns) / wholeNs, 1)];

      return element(`i.${step.colour}`, {
        style: { left: percentage(left), width: percentage(right - left) },
      });
    }),
  );
}

export function cycleTimeline(cycle) {
  const phases = phasesOf(cycle.details ?? {});
  const stalls = stallStep(cycle);
  const unpaired = pairUp(phases, pausesOf(cycle), cycle);
  const otherPauses = unpaired.slice(0, MAX_PAUSES);
  const draw = (some) => {
    const steps = inOrder(
      some.map((phase) => phaseStep(phase, cycle)),
      otherPauses.map((pause) => pauseStep(pause, cycle)),
    );
    const scale = html("div.scale", html("span", "0"), html("span", duration(cycle.ns)));

    return table(
      [["", "words"], ["Length"], [scale, "half"]],
      [...steps, stalls]
        .filter(Boolean)
        .map((step) => [step.label, duration(step.ns), track(step, cycle.ns)]),
    );
  };

  return html(
    "div.timeline",
    html(
      "div.legend",
      swatch("pause", "program stopped"),
      swatch("concurrent", "beside the program"),
      stalls && swatch("stall", "a thread stalled"),
    ),
    withParts(phases, draw),
    unpaired.length > MAX_PAUSES &&
      hint(`${several(unpaired.length - MAX_PAUSES, "later pause")} left out.`),
    phases.some(({ offset, pause }) => offset === undefined && !pause) &&
      hint("The log does not say when a phase without a bar began."),
  );
}
