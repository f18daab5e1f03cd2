// Which process the page shows, and the others that it has.
import { data } from "../data/packed.js";
import { element, facts, fill, folded, html, table } from "../dom.js";
import { stretch, toTheSecond } from "../time.js";
import { count, duration, share, size } from "../units.js";
import { fragment, go, view } from "../view.js";
import { severityBadge } from "./findings.js";

const SHORT_ID = 12;
const LISTED = 50;

export const titleOf = ({ command, runtime, pid }) =>
  `${command ?? runtime ?? "process"}, pid ${pid}`;

function placeOf({ namespace, pod_name: name, pod, container }) {
  if (name) return namespace ? `${namespace}/${name}` : name;
  if (pod) return `pod ${pod.slice(0, 8)}`;
  return container ? `container ${container.slice(0, SHORT_ID)}` : "";
}

/** The whole id shows when the pointer rests on the name. */
function named(name, id) {
  return name && element("span", { title: id ?? name }, name);
}

export function heading(process) {
  const { runtime, version, experimental, cpu_quota: quota, cpu_period: period } = process;

  return [
    html("h1", titleOf(process)),
    html(
      "div#identity",
      facts([
        ["runtime", [runtime, version, experimental && "(experimental)"].filter(Boolean).join(" ")],
        ["collector", process.collector],
        ["heap limit", size(process.headline.limit)],
        ["CPU limit", quota && period && String(Number((quota / period).toPrecision(3)))],
        ["memory limit", size(process.memory_limit)],
        ["namespace", process.namespace],
        ["pod", named(process.pod_name ?? process.pod, process.pod)],
        [
          "container",
          named(process.container_name ?? process.container?.slice(0, SHORT_ID), process.container),
        ],
        ["log", stretch(process.first, process.last)],
      ]),
    ),
  ];
}

function overview() {
  const columns = [
    ["Process", "words"],
    ["Where", "words minor"],
    ["From", "minor"],
    ["Stopped"],
    ["Stalled", "minor"],
    ["p99", "minor"],
    ["Longest"],
    ["Worst finding", "words"],
  ];

  return table(
    columns,
    data.targets.slice(0, LISTED).map((entry) => {
      const { key, first, headline } = entry;

      return [
        element(
          "a",
          { href: fragment({ process: key }), "aria-current": key === view.process.key },
          titleOf(entry),
        ),
        placeOf(entry),
        toTheSecond(first / 1000),
        share(headline.stopped_share),
        share(headline.stalled_share) || "unknown",
        duration(headline.p99),
        duration(headline.max),
        headline.finding && [severityBadge(headline.severity), headline.finding],
      ];
    }),
  );
}

function optionFor(entry) {
  const { stopped_share: stopped, severity, finding } = entry.headline;
  const parts = [
    titleOf(entry),
    placeOf(entry),
    stopped !== undefined && `stopped ${share(stopped)}`,
    finding && `${severity.toUpperCase()} ${finding}`,
  ];

  return element("option", { value: entry.key }, parts.filter(Boolean).join(" · "));
}

export class ProcessMenu {
  constructor(header) {
    const { targets, omitted, warnings } = data;
    const notes = omitted
      ? [
          ...warnings,
          `${count(omitted)} more processes, which fared better, do not fit on this page.`,
        ]
      : warnings;

    // Without autocomplete="off", Back would restore an earlier choice behind the page's back.
    this.menu = element(
      "select#processes",
      {
        "aria-label": "Process",
        autocomplete: "off",
        onchange: () => go({ process: this.menu.value }),
      },
      targets.map(optionFor),
    );
    this.overview = html("div");
    if (targets.length > 1) {
      const title = targets.length > LISTED ? `The worst ${LISTED} of` : "All";

      header.append(
        this.menu,
        html(
          "div#overview",
          folded(`${title} ${count(targets.length)} processes, worst first`, this.overview),
        ),
      );
    }
    header.append(
      html(
        "div#warnings",
        notes.map((note) => html("p.note", note)),
      ),
    );
  }

  show() {
    this.menu.value = view.process.key;
    fill(this.overview, overview());
  }
}
