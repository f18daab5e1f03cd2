// What the charts of lines have in common.
import { html } from "../dom.js";
import { colour } from "./time_chart.js";

// A dataset in the colour called `key`.
export const line = (key, label, data, own = {}) => ({
  key,
  label,
  data,
  showLine: true,
  radius: data.length === 1 ? 3 : 0,
  borderWidth: 1.5,
  borderColor: colour(key),
  backgroundColor: colour(key),
  borderJoinStyle: "round",
  ...own,
});

export const lineLegend = (datasets) =>
  datasets.map(({ key, label, borderDash }) =>
    html("span", html(`i.swatch.line.${key}${borderDash ? ".dashed" : ""}`), label),
  );

// From 0, in at most `most` of one of the `steps`, which ascend.
export function axisFromZero(datasets, most, steps, words) {
  const highest = datasets.flatMap(({ data }) => data).reduce((top, { y }) => Math.max(top, y), 1);
  const step = steps.find((size) => highest / size <= most) ?? highest;
  const values = Array.from(
    { length: Math.floor((highest * 1.05) / step) + 1 },
    (_, i) => i * step,
  );

  return {
    min: 0,
    max: highest * 1.05,
    ticksOf: () =>
      values.map((value) => ({ value, label: words(value).replace(/\.0+(?=\D)/, "") })),
  };
}
