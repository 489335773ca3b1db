// Preloaded into every contender: answers the benchmark with the process's CPU time and peak memory.
process.on("message", () => process.send(process.resourceUsage()));
process.on("disconnect", () => process.exit());
