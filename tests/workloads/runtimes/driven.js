// Takes "COMMAND COUNT" lines, and answers each with a line of JSON. The account is --trace-gc's.
"use strict";
const { once } = require("events");
const readline = require("readline");
const v8 = require("v8");
const { Worker, isMainThread, workerData } = require("worker_threads");

const kept = [];

const commands = {
  churn(thousands) {
    const recent = new Array(1000);
    for (let i = 0; i < thousands * 1000; i++) recent[i % recent.length] = { i, list: [i] };
  },
  keep(count) {
    for (let i = 0; i < count; i++) kept.push({ i });
  },
  collect(count) {
    for (let i = 0; i < count; i++) global.gc();
  },
  // Each does a different amount of work, and has a different limit.
  async workers(count) {
    const start = (_, i) => {
      const resourceLimits = { maxOldGenerationSizeMb: 100 + i };
      return once(new Worker(__filename, { workerData: 1000 * (i + 1), resourceLimits }), "exit");
    };
    await Promise.all(Array.from({ length: count }, start));
  },
};

async function main() {
  const report = () => {
    const { heap_size_limit } = v8.getHeapStatistics();
    console.log(JSON.stringify({ version: process.versions.node, heap_size_limit }));
  };
  report();
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const [command, argument] = line.split(" ");
    if (command === "exit") process.exit(0);
    await commands[command](Number(argument));
    report();
  }
}

if (isMainThread) main();
else commands.churn(workerData);
