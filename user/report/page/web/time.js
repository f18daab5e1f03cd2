// Moments are milliseconds since the epoch. They are shown in UTC or in the browser's own zone.

export const NS_PER_MS = 1e6;
const SECOND = 1000,
  MINUTE = 60 * SECOND,
  HOUR = 60 * MINUTE,
  DAY = 24 * HOUR;
const STEPS = [
  1,
  2,
  5,
  10,
  20,
  50,
  100,
  200,
  500,
  ...[SECOND, MINUTE].flatMap((unit) => [1, 2, 5, 10, 15, 30].map((n) => n * unit)),
  HOUR,
  2 * HOUR,
  3 * HOUR,
  6 * HOUR,
  12 * HOUR,
  DAY,
  2 * DAY,
  7 * DAY,
  28 * DAY,
];

let isLocal = false;

export function setZone(zone) {
  isLocal = zone === "local";
}

export const zoneName = () => (isLocal ? "local time" : "UTC");
const offset = (ms) => (isLocal ? -new Date(ms).getTimezoneOffset() * MINUTE : 0);

export const rfc3339 = (ms) => new Date(ms).toISOString();
// "2026-12-30 03:12:05.314"
export const stamp = (ms) =>
  rfc3339(ms + offset(ms))
    .replace("T", " ")
    .slice(0, 23);
export const toTheSecond = (ms) => stamp(ms).slice(0, 19);
export const stretch = (from, to) => `${toTheSecond(from)} to ${toTheSecond(to)} ${zoneName()}`;

// Reads a stamp or RFC 3339, or a time of day, which is the latest one up to `last`. Else NaN.
export function parseMoment(text, first, last) {
  const form =
    /^(\d{4}-\d\d-\d\d)?[T ]*(?:(\d\d?):(\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:\d\d)?)?$/i;
  const [, date, hour, rest = "00", zone] = form.exec(text.trim()) ?? [];
  const on = (day) =>
    Date.parse(`${day}T${(hour ?? "0").padStart(2, "0")}:${rest}${zone ?? (isLocal ? "" : "Z")}`);

  if (date || !hour) return on(date);
  const [today, yesterday] = [last, last - DAY].map((ms) => on(stamp(ms).slice(0, 10)));

  // If neither is in the log, the nearer one is meant.
  return today - last <= Math.max(first - yesterday, 0) ? today : yesterday;
}

// At most `most` round moments in a range, each as { value, label }.
export function timeTicks(from, to, most) {
  const step = STEPS.find((ms) => (to - from) / ms <= most) ?? Math.ceil((to - from) / most);
  const end = step < SECOND ? 23 : step < MINUTE ? 19 : 16;
  const ticks = [];

  for (
    let value = Math.ceil((from + offset(from)) / step) * step - offset(from);
    value <= to;
    value += step
  ) {
    const text = stamp(value);
    const isDay = step >= DAY || (step >= MINUTE && text.endsWith(" 00:00:00.000"));

    ticks.push({ value, label: isDay ? text.slice(0, 10) : text.slice(11, end) });
  }
  return ticks;
}
