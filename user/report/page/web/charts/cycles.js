// Concurrent cycles as stretches of time. Those that overlap, as young and old ones do, get lanes.
import { view } from "../view.js";
import { describeEvent } from "./events.js";
import { colour } from "./time_chart.js";

const MAX_LANES = 3;
const MIN_PIXELS = 3;

export function cycleContents(width) {
  const {
    process: {
      events: { cycle },
    },
    from,
    to,
  } = view;
  const pixelMs = (to - from) / width;
  const [laneEnds, drawnEnds, bars] = [[], [], []];

  for (const index of cycle.within(from, to)) {
    const [start, end] = [cycle.time[index], cycle.end(index)];
    const free = laneEnds.findIndex((laneEnd) => laneEnd <= start);
    const lane = Math.min(free < 0 ? laneEnds.length : free, MAX_LANES - 1);

    laneEnds[lane] = end;
    if (end < drawnEnds[lane]) continue;
    drawnEnds[lane] = Math.max(end, start + MIN_PIXELS * pixelMs);
    // Chart.js's own form of a bar that does not begin at 0.
    bars.push({
      x: drawnEnds[lane],
      y: lane,
      kind: "cycle",
      index,
      _custom: { barStart: start, barEnd: drawnEnds[lane], min: start, max: drawnEnds[lane] },
    });
  }
  return {
    datasets: [
      {
        type: "bar",
        label: "cycles",
        indexAxis: "y",
        data: bars,
        grouped: false,
        barThickness: 12,
        backgroundColor: colour("concurrent"),
        borderColor: colour("card"),
        borderSkipped: false,
        borderWidth: { left: bars.length < width / 8 ? 1 : 0 },
      },
    ],
    y: { min: -0.6, max: Math.max(laneEnds.length, 1) - 0.4, offset: false, ticksOf: () => [] },
    legend: bars.length ? "click one for its timeline" : "none in this range",
    describe: describeEvent,
  };
}
