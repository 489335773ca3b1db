// Preloaded into every contender on Node. It answers the benchmark's questions.
let session;
const post = (method) => new Promise((resolve) => session.post(method, (_, got) => resolve(got)));

const answers = {
  usage: () => process.resourceUsage(),
  async startProfile() {
    session = new (require("node:inspector").Session)();
    session.connect();
    await post("Profiler.enable");
    return post("Profiler.start");
  },
  stopProfile: () => post("Profiler.stop"),
};
process.on("message", async (question) => process.send(await answers[question]()));
process.on("disconnect", () => process.exit());
