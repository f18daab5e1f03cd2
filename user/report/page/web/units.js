// Numbers in words. The figures of a range are worked out in the browser, where libgctranslate is
// out of reach, so these follow user/translate/units.c. A test holds the two together.

function threeDigits(number, unit) {
  const hundredths = Math.floor(number * 100 + 0.5);
  const tenths = Math.floor(number * 10 + 0.5);

  if (hundredths < 1000) return `${(hundredths / 100).toFixed(2)}${unit}`;
  if (tenths < 1000) return `${(tenths / 10).toFixed(1)}${unit}`;
  // printf() rounds a half to the even neighbour.
  return `${number % 1 === 0.5 ? 2 * Math.round(number / 2) : Math.round(number)}${unit}`;
}

function scaled(value, step, units) {
  let [number, unit] = [Math.round(value), 0];

  if (number < step) return `${number}${units[0]}`;
  for (; number >= step - 0.5 && unit < units.length - 1; unit++) number /= step;
  return threeDigits(number, units[unit]);
}

const LONG_UNITS = [
  { large: "m", small: "s", smallNs: 1e9, perLarge: 60, below: 3600 },
  { large: "h", small: "m", smallNs: 60e9, perLarge: 60, below: 2880 },
  { large: "d", small: "h", smallNs: 3600e9, perLarge: 24, below: Infinity },
];

function timeSpan(ns) {
  if (ns < 119.5e9) return scaled(ns, 1000, ["ns", "us", "ms", "s"]);
  const { large, small, smallNs, perLarge } = LONG_UNITS.find(
    (pair) => Math.round(ns / pair.smallNs) < pair.below,
  );
  const rounded = Math.round(ns / smallNs);
  const rest = String(rounded % perLarge).padStart(2, "0");

  return `${Math.floor(rounded / perLarge)}${large}${rest}${small}`;
}

// Each of these gives "" for a value that is not known.
const ifKnown = (words) => (value) => (Number.isFinite(value) ? words(value) : "");

export const duration = ifKnown(timeSpan);
export const size = ifKnown((bytes) => scaled(bytes, 1024, [..."BKMGTPE"]));
export const rate = ifKnown((bytesPerSecond) => `${size(bytesPerSecond)}/s`);
export const count = ifKnown((number) => number.toLocaleString("en-US"));
export const share = ifKnown((millionths) => {
  if (millionths < 50) return millionths ? "<0.01%" : "0%";
  return threeDigits(millionths / 10000, "%");
});

export const shareOf = (part, whole) => share((1e6 * part) / whole);
export const several = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
