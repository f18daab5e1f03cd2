// Adds up rows of a series.
import { NS_PER_MS } from "../time.js";

// By nearest rank, as in a summary.
export const percentile = (sorted, perMille) =>
  sorted[Math.ceil((sorted.length * perMille) / 1000) - 1];

// Undefined if any of the rows stands for several values, of which it has only the largest.
export function sortedValues(series, rows) {
  const values = new Float64Array(rows.length);

  for (let i = 0; i < rows.length; i++) {
    if (series.count[rows[i]] > 1 || series.isSum(rows[i])) return undefined;
    values[i] = series.value[rows[i]];
  }
  return values.sort();
}

// The time of a row that is in a range.
export function timeWithin(series, row, from, to) {
  const outside = Math.max(from - series.time[row], 0) + Math.max(series.end(row) - to, 0);

  return Math.max(series.sum[row] - outside * NS_PER_MS, 0);
}

export function total(rows, amountOf) {
  let sum = 0;

  for (const row of rows) sum += amountOf(row);
  return sum;
}

// Map from each key to its rows.
export function grouped(rows, keyOf) {
  const groups = new Map();

  for (const row of rows) {
    const key = keyOf(row);

    (groups.get(key) ?? groups.set(key, []).get(key)).push(row);
  }
  return groups;
}

export const spread = (sorted) =>
  sorted ? { p50: percentile(sorted, 500), p99: percentile(sorted, 990) } : {};

// A table like a summary's, with a row for each name.
export function tableByName(series, rows, from, to) {
  const groups = [...grouped(rows, (row) => series.nameNumber(row)).values()];

  return {
    rows: groups
      .map((group) => ({
        label: series.name(group[0]),
        count: total(group, (row) => series.count[row]),
        ...spread(sortedValues(series, group)),
        max: series.value[
          series.largest(
            group.filter((row) => !series.isSum(row)),
            1,
          )[0]
        ],
        sum: total(group, (row) => timeWithin(series, row, from, to)),
      }))
      .sort((a, b) => b.sum - a.sum),
  };
}
