// The real engine as a function of its surroundings, so that each simulated process has timers of
// its own, which freeze and die with it, and so that nothing in it is left to real chance.
import { hash } from "node:crypto";
import { join } from "node:path";
import { rolldown } from "rolldown";
import * as zod from "zod";

const root = join(import.meta.dirname, "../../templates/typescript/project/src/runtime");

const ENTRY = [
  "api/errors",
  "api/handle",
  "engine/client",
  "engine/create-engine",
  "engine/read-settings",
  "engine/readiness",
  "engine/request",
  "engine/serve",
  "engine/settings",
  "engine/tasks/follow",
  "engine/tasks/lifecycle",
  "engine/tools/call-tool",
  "store/memory",
  "store/scope",
  "store/store",
].map((file) => `export * from ${JSON.stringify(join(root, `${file}.ts`))};`);

/** Bundles the engine, with each `[file, text, replacement]` applied. Gives a way to load copies. */
export async function bundleRuntime(edits = []) {
  const unused = new Set(edits);
  const plugin = {
    name: "simulation",
    resolveId: (id) => (id === "entry" ? id : undefined),
    load: (id) => (id === "entry" ? ENTRY.join("\n") : undefined),
    transform(code, id) {
      for (const edit of edits) {
        const [file, text, replacement] = edit;
        if (id !== join(root, file) || !code.includes(text)) continue;
        code = code.replace(text, replacement);
        unused.delete(edit);
      }
      return code;
    },
  };
  const bundle = await rolldown({ input: "entry", external: ["zod", /^node:/], plugins: [plugin] });
  const [{ code }] = (await bundle.generate({ format: "cjs" })).output;
  await bundle.close();
  for (const [file, text] of unused) throw new Error(`${file} no longer holds: ${text}`);
  return (place) => load(code, place);
}

/** Every run has the same users, keys and arguments, and the engine has one kind of digest. */
const digests = new Map();
function knownHash(algorithm, text, encoding) {
  if (digests.size > 20_000) digests.clear();
  if (!digests.has(text)) digests.set(text, hash(algorithm, text, encoding));
  return digests.get(text);
}

/** `place.world` and `place.process` say where the copy runs just now. Runs share one copy. */
function load(code, place) {
  const now = () => place.world.now + (place.process?.clockSkewMs ?? 0);
  const newId = () => place.world.newId();
  const crypto = { hash: knownHash, randomUUID: newId, randomBytes: () => ({ toString: newId }) };
  const cancel = (timer) => timer && (timer.cancelled = true);
  const globals = {
    exports: {},
    require: (name) => ({ zod, "node:crypto": crypto })[name],
    crypto,
    performance: { now },
    Date: Object.assign(class extends Date {}, { now }),
    Math: Object.create(Math, { random: { value: () => place.world.random() } }),
    setTimeout: (run, ms) => place.world.after(Math.max(1, Math.ceil(ms)), run, place.process),
    setInterval: (run, ms) => place.world.every(Math.ceil(ms), run, place.process),
    clearTimeout: cancel,
    clearInterval: cancel,
  };
  new Function(...Object.keys(globals), code)(...Object.values(globals));
  return globals.exports;
}
