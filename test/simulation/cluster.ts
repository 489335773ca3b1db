// The replicas, their one store, and all that goes wrong with them.
import { defineTools, NEW_TOOLS } from "./tools.js";

export const LEASE_MS = 3000;
/** The local user's settings on each replica. The last is another server from the same package. */
export const CONFIGURATIONS = ["a", "a", "b"];

const quiet = () => {};
const log = { debug: quiet, info: quiet, warn: quiet, error: quiet, child: () => log };

/** A copy of the runtime for each replica, and one for the store. They serve run after run. */
export function prepareMachines(load) {
  const [database, ...machines] = [undefined, ...CONFIGURATIONS].map((configuration, number) => {
    const machine = { number, configuration, world: undefined, process: undefined };
    return Object.assign(machine, { runtime: load(machine) });
  });
  for (const machine of machines) {
    const { readSettings, settings } = machine.runtime;
    const given = {
      MCP_STORE_URL: "memory:",
      MCP_STORE_NAMESPACE: "simulation",
      MCP_RATE_LIMIT: "0",
      MCP_LEASE_SECONDS: `${LEASE_MS / 1000}`,
      MCP_JOB_WAIT_SECONDS: "1",
      MCP_MAX_RESULT_CHARS: "300",
    };
    [machine.settings] = readSettings([settings], given, {});
    // Preparing the tools' schemas would take longer than all else in a process's life.
    machine.tools = engineOn(machine, { tools: defineTools(machine) }).tools;
    machine.oldTools = new Map([...machine.tools].filter(([name]) => !NEW_TOOLS.includes(name)));
  }
  return { database, machines };
}

function engineOn({ runtime, settings, configuration }, parts) {
  return runtime.createEngine({
    info: { name: "simulation", version: "1" },
    server: {},
    tools: [],
    resources: [],
    prompts: [],
    identity: { projectId: "project", configuration },
    settings,
    log,
    ...parts,
  });
}

/** How often each fault strikes, per step. Each run has a few kinds, so that none hides another. */
function weatherOf(world) {
  const isCalm = world.chance(0.15);
  const rate = (most) => (isCalm ? 0 : world.pick([0, 0, most / 10, most]));
  return {
    slow: rate(0.05),
    fail: rate(0.05),
    loseReply: rate(0.05),
    landLate: rate(0.03),
    outage: rate(0.002),
    crash: rate(0.004),
    freeze: rate(0.004),
    shutDown: rate(0.002),
    failCheck: rate(0.3),
    oldVersion: isCalm ? 0 : world.pick([0, 0.5]),
  };
}

export class Cluster {
  faults = 0;

  constructor(world, model, { database, machines }) {
    Object.assign(this, { world, model, machines });
    this.weather = weatherOf(world);
    this.maxCalls = world.chance(0.15) ? 4 : 64;
    for (const machine of [database, ...machines]) machine.world = world;
    this.store = database.runtime.memoryStore();
    for (const machine of machines) machine.process = new Process(this, machine);
  }

  strikes(fault) {
    const rate = this.weather[fault];
    if (!rate || !this.world.chance(rate)) return false;
    this.faults++;
    this.world.trouble();
    this.world.note?.(`fault: ${fault}`);
    return true;
  }

  /** No new faults from here on, and the deploy is completed. */
  calmDown() {
    this.weather = {};
    for (const { process } of this.machines) if (process.isOld) process.shutDown();
  }
}

/** One life of a replica. */
class Process {
  dead = false;
  frozenUntil = 0;
  /** Its last outage of the store. */
  outage = { from: 0, until: 0 };
  /** The tools' bodies that are running in it. */
  bodies = 0;
  /** For each open request, what tells its client that the connection broke. */
  connections = new Set();

  constructor(cluster, machine) {
    const { world, model } = cluster;
    Object.assign(this, { cluster, machine, world, model, runtime: machine.runtime });
    this.name = `replica ${machine.number}`;
    this.clockSkewMs = world.pick([0, 0, -60_000, 60_000]);
    this.isOld = cluster.strikes("oldVersion");
    this.engine = engineOn(machine, {
      settings: { ...machine.settings, MCP_MAX_CALLS: cluster.maxCalls },
      services: { process: this },
      store: {
        get: (...args) => this.#useStore("get", args),
        list: (...args) => this.#useStore("list", args),
        commit: (...args) => this.#useStore("commit", args),
      },
    });
    this.engine.tools = this.isOld ? machine.oldTools : machine.tools;
  }

  /** A wait in the author's code. */
  pause(ms) {
    this.#tempt();
    return this.world.sleep(ms, this);
  }

  crash() {
    if (this.dead) return;
    const { world, machine, cluster } = this;
    this.dead = true;
    world.note?.(`${this.name} ends`);
    for (const hangUp of this.connections) hangUp();
    const downMs = 1 + world.below(1000);
    world.trouble(downMs + LEASE_MS);
    world.after(downMs, () => (machine.process = new Process(cluster, machine)));
  }

  shutDown() {
    const drain = () => this.engine.inFlight.drain(100).then(() => this.crash());
    this.world.trouble(LEASE_MS);
    this.world.after(0, drain, this);
  }

  /** Called on both sides of every await that others can notice. */
  #tempt() {
    const { cluster, world } = this;
    if (this.dead) return;
    if (cluster.strikes("crash")) this.crash();
    if (cluster.strikes("shutDown")) this.shutDown();
    if (cluster.strikes("freeze")) {
      this.frozenUntil = Math.max(this.frozenUntil, world.now + world.below(3 * LEASE_MS));
      world.trouble(this.frozenUntil - world.now + LEASE_MS);
    }
    if (cluster.strikes("outage")) {
      const outage = { from: world.now, until: world.now + world.below(2 * LEASE_MS) };
      const cutOff = world.chance(0.5) ? [this] : cluster.machines.map(({ process }) => process);
      for (const process of cutOff) process.outage = outage;
      world.trouble(outage.until - world.now + LEASE_MS);
    }
  }

  /** Both ways together stay within the two seconds that a store promises. */
  #latency() {
    if (!this.cluster.strikes("slow")) return this.world.below(3);
    this.world.trouble(900);
    return this.world.below(900);
  }

  #useStore(method, args) {
    const { cluster, world } = this;
    return new Promise((resolve, reject) => {
      const reply = (settle) => world.after(this.#latency(), settle, this);
      const fail = () => reply(() => reject(new this.runtime.StoreUnavailable("No answer.")));
      const apply = async () => {
        const answer = await cluster.store[method](...args);
        world.note?.(`${this.name}: ${method} ${JSON.stringify([args.slice(1), answer])}`);
        if (method === "commit" && answer) this.model.committed(...args);
        return answer;
      };

      this.#tempt();
      if (this.dead) return;
      if (world.now < this.outage.until || cluster.strikes("fail")) return fail();
      if (method === "commit" && cluster.strikes("landLate")) {
        world.trouble(2 * LEASE_MS);
        world.after(world.below(LEASE_MS), apply);
        return fail();
      }
      // What has been sent arrives, whatever becomes of its sender.
      world.after(this.#latency(), async () => {
        const answer = await apply();
        this.#tempt();
        if (cluster.strikes("loseReply")) fail();
        else reply(() => resolve(answer));
      });
    });
  }
}
