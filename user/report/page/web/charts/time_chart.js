// A Chart.js chart on the time axis that all share: drag to zoom, and click to open an event.
import { element, fill, html } from "../dom.js";
import { showWhole } from "../navigation.js";
import { timeTicks } from "../time.js";
import { go, view } from "../view.js";
import { watchDrags } from "./drag.js";

// The same for all charts, so that a moment is at the same place in each.
const AXIS_WIDTH = 58;
const RIGHT_MARGIN = 10;
const PIXELS_PER_TICK = 110;
const CLICK_RADIUS = 14;

// One of those in style/colours.css.
export const colour = (name) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

function axis({ ticksOf, ...own }) {
  let ticks = [];

  return {
    type: "linear",
    grid: { color: colour("rule"), borderColor: colour("rule") },
    afterBuildTicks(scale) {
      ticks = ticksOf(scale);
      scale.ticks = ticks.map(({ value }) => ({ value }));
    },
    ticks: {
      color: colour("faint"),
      autoSkip: false,
      maxRotation: 0,
      callback: (_, index) => ticks[index].label,
    },
    ...own,
  };
}

// A label is left out where it would be cut by the edge.
function timeTicksOf({ chart }) {
  const { from, to } = view;
  const width = Math.max(chart.width - AXIS_WIDTH - RIGHT_MARGIN, 1);
  const hasRoom = ({ value, label }) =>
    ((to - value) / (to - from)) * width + RIGHT_MARGIN > label.length * 4;

  return timeTicks(from, to, Math.max(width / PIXELS_PER_TICK, 3)).map((tick) =>
    hasRoom(tick) ? tick : { ...tick, label: "" },
  );
}

const timeAxis = () =>
  axis({
    min: view.from,
    max: view.to,
    ticksOf: timeTicksOf,
    afterFit(scale) {
      scale.paddingLeft = scale.paddingRight = 0;
    },
  });

// Shades the open event's time in every chart, and rings its dot.
const openEvent = {
  id: "openEvent",
  afterDatasetsDraw({ ctx, chartArea: area, scales: { x, y }, options }) {
    const { open } = view;

    if (!open) return;
    const left = x.getPixelForValue(open.time);
    const right = x.getPixelForValue(open.end);

    ctx.save();
    ctx.beginPath();
    ctx.rect(area.left, area.top, area.width, area.height);
    ctx.clip();
    ctx.fillStyle = colour("selection");
    ctx.fillRect(left - 1, area.top, right - left + 2, area.height);
    if (options.rings?.includes(open.kind)) {
      ctx.beginPath();
      ctx.arc(left, y.getPixelForValue(Math.max(open.ns, y.min)), 7, 0, 2 * Math.PI);
      ctx.strokeStyle = colour("ink");
      ctx.lineWidth = 2;
      ctx.stroke();
    }
    ctx.restore();
  },
};

export class TimeChart {
  // `contents(width)` gives what to draw for the view: { datasets, y, legend, describe, rings }.
  // A point that stands for an event has its `kind` and `index`.
  constructor(id, title, contents) {
    this.contents = contents;
    this.canvas = element("canvas", { role: "img", "aria-label": title });
    this.legend = html("div.legend");
    this.plot = html("div.plot", this.canvas);
    this.node = html(
      `div#${id}.chart`,
      html("div.caption", html("h2", title), this.legend),
      this.plot,
    );
    watchDrags(this.plot, {
      bounds: () => this.chart.chartArea,
      onDrag: (left, right) => go({ from: this.timeAt(left), to: this.timeAt(right) }),
      onClick: (x, y) => this.click(x, y),
    });
    this.plot.addEventListener("dblclick", showWhole);
  }

  timeAt(pixel) {
    return this.chart.scales.x.getValueForPixel(pixel);
  }

  click(x, y) {
    const [nearest] = this.chart.getElementsAtEventForMode(
      { native: true, x, y },
      "nearest",
      { intersect: false, axis: "xy" },
      false,
    );
    const point = nearest && this.chart.data.datasets[nearest.datasetIndex].data[nearest.index];
    const isNear =
      nearest &&
      (nearest.element.inRange(x, y) ||
        Math.hypot(nearest.element.x - x, nearest.element.y - y) <= CLICK_RADIUS);

    if (isNear && point.kind) go({ open: view.process.eventAt(point.kind, point.index) });
  }

  showRange() {
    const width = Math.max(this.plot.clientWidth - AXIS_WIDTH - RIGHT_MARGIN, 200);
    const { datasets, y, legend, describe, options } = this.contents(width);

    fill(this.legend, legend);
    this.destroy();
    this.chart = new Chart(this.canvas, {
      type: "scatter",
      data: { datasets },
      plugins: [openEvent],
      options: {
        animation: false,
        maintainAspectRatio: false,
        parsing: false,
        layout: { autoPadding: false, padding: { top: 6, right: RIGHT_MARGIN } },
        interaction: { mode: "nearest", axis: "xy", intersect: true },
        elements: { point: { hitRadius: 5 } },
        scales: {
          x: timeAxis(),
          y: axis({
            ...y,
            afterFit(scale) {
              scale.width = AXIS_WIDTH;
            },
          }),
        },
        plugins: {
          legend: { display: false },
          tooltip: {
            displayColors: false,
            filter: (_, index) => index === 0,
            callbacks: { title: () => "", label: ({ raw, dataset }) => describe(raw, dataset) },
          },
        },
        ...options,
      },
    });
  }

  showOpen() {
    this.chart.draw();
  }

  destroy() {
    this.chart?.destroy();
  }
}
