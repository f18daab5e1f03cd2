// One target's rows of a series, in order of time. series.h says what a row is, and columns.c how
// rows are stored.
import { NS_PER_MS } from "../time.js";
import { data, nameOf, unpack, unpackBytes } from "./packed.js";

const CAUSE_BITS = 4;
const NO_CAUSE = data.causes.length - 1;
const SUM_OF_WAITS = NO_CAUSE + 1;
const inflated = new Map();

function columnsOf(stored) {
  if (!inflated.has(stored)) {
    inflated.set(stored, {
      runs: unpack(stored.runs),
      columns: stored.columns.map((planes) => planes.map(unpackBytes)),
    });
  }
  return inflated.get(stored);
}

function numbers(planes, first, length) {
  const column = new Float64Array(length);

  planes.forEach((plane, place) => {
    const weight = 256 ** place;

    for (let i = 0; i < length; i++) column[i] += plane[first + i] * weight;
  });
  return column;
}

function expand(codes, digits) {
  const limit = 10 ** digits;
  const powers = Array.from({ length: 21 }, (_, exponent) => Number(`1e${exponent}`));

  for (let i = 0; digits && i < codes.length; i++) {
    const exponent = Math.floor(codes[i] / limit);

    codes[i] = (codes[i] - exponent * limit) * powers[exponent];
  }
  return codes;
}

export class Series {
  // In a series that `hasLengths`, a value is how long its event lasted.
  constructor(stored, place, hasLengths) {
    const { runs, columns } = columnsOf(stored);
    const [length, start] = runs[place];
    const first = runs.slice(0, place).reduce((sum, [rows]) => sum + rows, 0);
    const [time, value, key, count, sum] = columns.map((planes) => numbers(planes, first, length));

    Object.assign(this, { first, length, time, key, count, hasLengths, longest: 0 });
    this.value = expand(value, stored.digits);
    this.sum = expand(sum, stored.digits);
    this.isRounded = stored.digits > 0;
    this.unitMs = stored.unit_ns / NS_PER_MS;
    this.slotNs = count.some(Boolean) ? stored.slot_ns : 0;
    for (let i = 0, units = start; i < length; i++) {
      units += time[i];
      time[i] = this.unitMs < 1 ? units / (1 / this.unitMs) : units * this.unitMs;
      count[i] += 1;
      sum[i] += value[i];
      this.longest = Math.max(this.longest, value[i]);
    }
  }

  nameNumber(row) {
    return this.key[row] >> CAUSE_BITS;
  }

  name(row) {
    return nameOf(this.nameNumber(row));
  }

  isSum(row) {
    return (this.key[row] & ((1 << CAUSE_BITS) - 1)) === SUM_OF_WAITS;
  }

  // An index into data.causes.
  cause(row) {
    return Math.min(this.key[row] & ((1 << CAUSE_BITS) - 1), NO_CAUSE);
  }

  end(row) {
    return this.time[row] + (this.hasLengths && !this.isSum(row) ? this.value[row] / NS_PER_MS : 0);
  }

  reaches(row, ms) {
    return this.time[row] >= ms || this.end(row) > ms;
  }

  // The first row at or after a moment.
  seek(ms) {
    let [low, high] = [0, this.length];

    while (low < high) {
      const middle = (low + high) >>> 1;

      if (this.time[middle] < ms) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  // The rows that are in a range, wholly or in part.
  within(from, to) {
    const first = this.seek(from - (this.hasLengths ? this.longest / NS_PER_MS : 0));
    const rows = new Uint32Array(this.length - first);
    let found = 0;

    for (let row = first; row < this.length && this.time[row] <= to; row++) {
      if (this.reaches(row, from)) rows[found++] = row;
    }
    return rows.subarray(0, found);
  }

  // The `wanted` largest of some rows, largest first.
  largest(rows, wanted) {
    const best = [];

    for (const row of rows) {
      let place = best.length;

      while (place && this.value[best[place - 1]] < this.value[row]) place--;
      if (place < wanted) best.splice(place, 0, row);
      if (best.length > wanted) best.pop();
    }
    return best;
  }
}
