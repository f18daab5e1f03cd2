// The charts that a process has something to show in, one above the other.
import { hint, html } from "../dom.js";
import { keyHelp } from "../keys.js";
import { cycleContents } from "./cycles.js";
import { eventContents } from "./events.js";
import { hasPools, heapContents, heapLines, poolContents } from "./heap.js";
import { lostTimeContents } from "./lost_time.js";
import { TimeChart } from "./time_chart.js";

export class Charts {
  constructor(process) {
    const { pause, stall, cycle } = process.events;
    const hasEvents = pause.length || stall.length;
    const lines = heapLines(process);

    this.all = [
      hasEvents &&
        new TimeChart("event-chart", stall.length ? "Pauses and stalls" : "Pauses", eventContents),
      cycle.length && new TimeChart("cycle-chart", "Cycles", cycleContents),
      hasEvents && new TimeChart("lost-time-chart", "Share of the time", lostTimeContents),
      lines.size && new TimeChart("heap-chart", "Heap", (width) => heapContents(lines, width)),
      hasPools(lines) &&
        new TimeChart("pool-chart", "Pools after a collection", (width) =>
          poolContents(lines, width),
        ),
    ].filter(Boolean);
    this.node = html(
      "section#charts",
      this.all.length > 0 && keyHelp(),
      !hasEvents && hint("The log lists no single pause."),
      this.all.map(({ node }) => node),
    );
  }

  showRange() {
    for (const chart of this.all) chart.showRange();
  }

  showOpen() {
    for (const chart of this.all) chart.showOpen();
  }

  destroy() {
    for (const chart of this.all) chart.destroy();
  }
}
