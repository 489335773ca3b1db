// What clients do: each operation is sent several times at once, and retried until it has an answer.
import { CONFIGURATIONS } from "./cluster.js";
import { USERS } from "./model.js";
import { call, poll, probe, someoneElse } from "./requests.js";

const TOOLS = Object.entries({
  transfer: 5,
  book: 5,
  pay: 6,
  look: 1,
  issue: 1,
  readyz: 1,
  transfer_task: 2,
  book_task: 1,
  pay_task: 2,
  look_task: 1,
}).flatMap(([tool, weight]) => Array(weight).fill(tool));

const PLANS = Object.entries({
  plain: 60,
  throw: 5,
  overrun: 1,
  // These three matter to a write only.
  "refuse once": 8,
  "change and refuse": 8,
  large: 3,
}).flatMap(([plan, weight]) => Array(weight).fill(plan));

export class Clients {
  requests = 0;
  /** Keys are numbered for each user, tool and configuration, so they all use the same ones. */
  #keyCounts = new Map();

  constructor(cluster) {
    Object.assign(this, { cluster, world: cluster.world, model: cluster.model });
  }

  /** One operation, from its first request to its answer. */
  async operate() {
    const { world } = this;
    const op = this.#newOperation();
    if (op.tool === "readyz") return this.#checkReadiness(op);
    if (op.tool === "issue") return this.#useHandle(op);

    const copies = op.key ? world.pick([1, 1, 1, 2, 3]) : 1;
    await Promise.all(Array.from({ length: copies }, () => this.#untilAnswered(op)));
    if (op.key && op.answer && world.chance(0.1)) await this.#changeArguments(op);
    if (op.taskId && world.chance(0.2)) await this.#pry(op);
  }

  /** Sends an operation's key once more, when all has long been quiet. */
  repeat(op) {
    return this.#untilAnswered(op, true);
  }

  /** For after the key's 24 hours. */
  async reuseKey(op) {
    const { runs } = Object.assign(op, { isForgotten: true });
    await call(this.cluster, op);
    this.model.expect(op.runs > runs, op, "kept its key for more than 24 hours");
  }

  #newOperation() {
    const { world } = this;
    const tool = world.pick(TOOLS);
    const user = world.pick(USERS);
    const work = tool.replace("_task", "");
    const configuration = user === "local" ? world.pick(CONFIGURATIONS) : undefined;
    const owner = `${user} ${tool} ${configuration}`;
    const count = this.#keyCounts.get(owner) ?? 0;
    this.#keyCounts.set(owner, count + 1);
    const op = {
      tool,
      work,
      user,
      configuration,
      key: ["transfer", "book", "pay"].includes(work) ? `the-key-${count}` : undefined,
      args: { id: 0, amount: world.pick([-6, -3, -1, 1, 3, 6]) },
      isTask: work !== tool,
      isWrite: work === "pay",
      takesTasks: world.chance(0.5),
      plan: world.pick(PLANS),
      paceMs: world.chance(0.03) ? 3000 : world.pick([1, 5, 20]),
      heedsSignal: world.chance(0.3),
      beganAt: world.now,
      runs: 0,
      harmlessRuns: 0,
      firstAnswers: 0,
    };
    this.model.add(op);
    return op;
  }

  async #untilAnswered(op, isLast = false) {
    const { world, cluster, model } = this;
    let taskId;
    for (let round = 0; ; round++) {
      const sent = { at: world.now, runs: op.runs, hadAnswer: op.answer !== undefined, isLast };
      const cancels = taskId !== undefined && world.chance(0.1);
      op.cancelAsked ||= cancels;
      this.requests++;
      const reply = await (taskId
        ? poll(cluster, op, taskId, { cancels })
        : call(cluster, op, { mayLeave: !isLast }));
      model.replied(op, sent, reply);
      if (reply.kind === "working") taskId = reply.taskId;
      else if (reply.kind === "refused" ? world.chance(0.7) : reply.kind !== "again") return;
      await world.sleep(world.below(Math.min(50 * 8 ** round, 4000)));
    }
  }

  async #changeArguments(op) {
    const addsField = this.world.chance(0.5);
    const args = { ...op.args, ...(addsField ? { amout: 1 } : { amount: 100 }) };
    const { outcome, text } = await this.#ask(() => call(this.cluster, op, { args }));
    const isRefused = outcome === "key_reused" && /first call.* already/.test(text);
    this.model.expect(isRefused, op, `took other arguments: ${text}`);
    const saysDrop = text.includes("Drop") && !text.includes("new key");
    this.model.expect(saysDrop || !addsField, op, `was not told to drop what it added: ${text}`);
  }

  async #pry(op) {
    const options = { user: someoneElse(this.cluster, op), cancels: this.world.chance(0.5) };
    const { text } = await this.#ask(() => poll(this.cluster, op, op.taskId, options));
    this.model.expect(text.startsWith("Unknown or expired"), op, "was shown to another user");
  }

  async #useHandle(op) {
    const { cluster, model } = this;
    const { text: handle } = await this.#ask(() => call(cluster, op));
    const args = { ...op.args, handle };
    const redeem = (user) => this.#ask(() => call(cluster, op, { tool: "redeem", args, user }));
    const [stranger, ...own] = await Promise.all(
      [someoneElse(cluster, op), op.user, op.user].map(redeem),
    );
    model.expect(stranger.text.startsWith("Unknown or expired"), op, "was open to another user");
    // The one that took it may have lost its reply.
    const taken = own.filter(({ kind }) => kind === "result").length;
    model.expect(
      taken === 1 || (taken === 0 && model.troubled(op)),
      op,
      `was taken ${taken} times`,
    );
  }

  async #checkReadiness(op) {
    const { text, wasCutOff } = await this.#ask(() => probe(this.cluster, op));
    const isRight = text === "ready" ? !wasCutOff : this.model.troubled(op);
    this.model.expect(isRight, op, `said "${text}"`);
  }

  /** Repeats a request until the server has something to say about it. */
  async #ask(request) {
    for (;;) {
      this.requests++;
      const reply = await request();
      if (reply.kind !== "again" || reply.outcome === "key_reused") return reply;
      await this.world.sleep(this.world.below(1000));
    }
  }
}
