// Holds LIVE_MB, prints "ready", and from the first line of input on does what SCENARIO says.
//
//   node incident.js SCENARIO LIVE_MB
"use strict";

const kept = [];
const recent = new Array(30000);
let next = 0;

const kilobyte = () => Array.from({ length: 16 }, (_, i) => ({ i, a: i, b: i, c: i }));

function keep(kilobytes) {
  for (let i = 0; i < kilobytes; i++) kept.push(kilobyte());
}

// Each object lives until `lifetime` more have been made.
function discard(kilobytes, lifetime) {
  for (let i = 0; i < kilobytes; i++) recent[next++ % lifetime] = kilobyte();
}

const scenarios = {
  calm: () => discard(200, 10),
  garbage: () => discard(4000, 4000),
  collect: () => global.gc(),
};

keep(Number(process.argv[3]) * 1024);
console.log("ready");
process.stdin.once("data", () => setInterval(scenarios[process.argv[2]], 10));
