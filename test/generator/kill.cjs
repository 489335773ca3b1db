// Preloaded into a command: sends it SIGKILL, or SIGNAL, before its KILL_AT-th change to the disk.
const fs = require("node:fs");

let count = 0;
function step() {
  if (++count === Number(process.env.KILL_AT))
    process.kill(process.pid, process.env.SIGNAL ?? "SIGKILL");
}

const names = process.env.KILL_ON?.split(",") ?? [
  "mkdir",
  "rmdir",
  "writeFileSync",
  "renameSync",
  "unlinkSync",
  "rmSync",
  "rmdirSync",
];
for (const name of names) {
  const real = fs[name];
  fs[name] = (...args) => (step(), real(...args));
}
process.on(
  "exit",
  () => process.env.COUNT_FILE && fs.appendFileSync(process.env.COUNT_FILE, `${count}`),
);
