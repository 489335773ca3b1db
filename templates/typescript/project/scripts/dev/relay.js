// Stands between a stdio client and the server, so that the client's connection outlives a restart.
import { once } from "node:events";
import { createInterface } from "node:readline";

const LISTS = ["tools", "resources", "prompts"];

/** These set up a connection, so every new server gets them again. */
const SET_UP =
  /^(initialize|notifications\/initialized|subscriptions\/listen|resources\/(un)?subscribe)$/;

/** These change nothing, so the next server can answer those that the last one left open. */
const HARMLESS = /^(ping|.*\/list|resources\/read|prompts\/get|completion\/complete)$/;

/** The client is promised every list, since the next save may add the first resource or prompt. */
const EMPTY_LISTS = {
  "resources/list": { resources: [] },
  "resources/templates/list": { resourceTemplates: [] },
  "prompts/list": { prompts: [] },
};
const METHOD_NOT_FOUND = -32601;
const INTERNAL_ERROR = -32603;
const SUBSCRIPTION_ID = "io.modelcontextprotocol/subscriptionId";
const PROTOCOL_VERSION = "io.modelcontextprotocol/protocolVersion";

export class Relay {
  #output;
  /** The input of the server that takes messages now. */
  #server;
  /** Why there is no server, unless one is on its way. */
  #problem;
  /** The client's lines that wait for a server. */
  #held = [];
  /** The client's messages of SET_UP that a server has taken. */
  #setUp = [];
  /** The ids of repeated set-up requests, whose answers the client does not wait for. */
  #repeated = new Set();
  /** A request that shows when a new server is up, for a modern client that has set nothing up. */
  #probe;
  /** By id, the client's requests that the server has not answered. */
  #open = new Map();
  /** The ids of the server's questions that the client has not answered. */
  #asked = new Set();

  constructor(input, output) {
    this.#output = output.on("error", () => {});
    const lines = createInterface({ input }).on("line", (line) => this.#fromClient(line));
    this.clientGone = once(lines, "close");
  }

  /** Keeps the client's messages for the next server. */
  hold() {
    this.#server = undefined;
    this.#problem = undefined;
  }

  /** Answers requests with this problem until there is a server again. */
  refuse(problem) {
    this.#server = undefined;
    this.#problem = problem;
    this.#release();
  }

  connect(child) {
    const server = child.stdin.on("error", () => {});
    createInterface({ input: child.stdout }).on("line", (line) => this.#fromServer(line));
    child.on("close", () => this.#ended(server));
    this.#server = server;
    this.#problem = undefined;
    const first = this.#setUp.length === 0 && this.#probe ? [this.#probe] : this.#setUp;
    this.#repeated = new Set(first.map(({ id }) => id).filter((id) => id !== undefined));
    for (const message of first) server.write(`${JSON.stringify(message)}\n`);
    this.#announceLists();
    this.#release();
  }

  #release() {
    for (const line of this.#held.splice(0)) this.#fromClient(line);
  }

  #ended(server) {
    // The next server uses the same ids, and must not get a "yes" that was meant for this one.
    for (const requestId of this.#asked) {
      this.#send({ method: "notifications/cancelled", params: { requestId } });
    }
    this.#asked.clear();
    const again = [];
    for (const request of this.#open.values()) {
      // The next server gets these again, and its answer goes to the client.
      if (isHandshake(request) || HARMLESS.test(request.method)) {
        again.push(JSON.stringify(request));
      } else this.#fail(request, "The server ended before it answered. The call may have run.");
    }
    this.#held.unshift(...again);
    this.#setUp = this.#setUp.filter(({ id }) => !this.#open.has(id));
    this.#open.clear();
    if (this.#server !== server) return;
    console.error("The server has ended. It starts again when you save a change.");
    this.refuse("The server has ended. Its log says why.");
  }

  #fromClient(line) {
    const message = parse(line);
    const { id, method, params } = message;
    const isRequest = method && id !== undefined;
    const isAnswer = id !== undefined && ("result" in message || "error" in message);
    if (isAnswer && !this.#asked.has(id)) return;
    // A server gets no call before it is up, since the next save may end it while it starts.
    if (!this.#server || this.#repeated.size > 0) {
      if (this.#problem && isRequest && !isHandshake(message)) this.#fail(message, this.#problem);
      else this.#held.push(line);
      return;
    }
    if (isAnswer) this.#asked.delete(id);
    if (SET_UP.test(method)) this.#setUp.push(message);
    if (isRequest) this.#open.set(id, message);
    if (isRequest && params?._meta?.[PROTOCOL_VERSION]) this.#probe = probeWith(params._meta);
    if (method === "notifications/cancelled") {
      this.#open.delete(params?.requestId);
      this.#setUp = this.#setUp.filter((each) => each.id !== params?.requestId);
    }
    this.#server.write(`${line}\n`);
  }

  #fromServer(line) {
    const message = parse(line);
    const isAck = message.method === "notifications/subscriptions/acknowledged";
    if (message.method && message.id !== undefined) this.#asked.add(message.id);
    if (message.method && !isAck) return void this.#output.write(`${line}\n`);

    const id = isAck ? message.params._meta[SUBSCRIPTION_ID] : message.id;
    const request = this.#open.get(id);
    this.#open.delete(id);
    // A server that stops ends its subscriptions with a result. The next one takes them over.
    const isListening = !request && this.#listeners().some((each) => each.id === id);
    if (this.#repeated.delete(id)) return this.#release();
    if (isListening) return;

    const changed = request && withChangingLists(message, request);
    this.#output.write(`${changed ? JSON.stringify(changed) : line}\n`);
  }

  #listeners() {
    return this.#setUp.filter(({ method }) => method === "subscriptions/listen");
  }

  #announceLists() {
    const isLegacy = this.#setUp.some(({ method }) => method === "notifications/initialized");
    for (const list of LISTS) {
      const method = `notifications/${list}/list_changed`;
      if (isLegacy) this.#send({ method });
      for (const { id, params } of this.#listeners()) {
        if (!params.notifications[`${list}ListChanged`]) continue;
        this.#send({ method, params: { _meta: { [SUBSCRIPTION_ID]: id } } });
      }
    }
  }

  #fail({ id }, message) {
    this.#send({ id, error: { code: INTERNAL_ERROR, message } });
  }

  #send(message) {
    this.#output.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }
}

/** The server's answer as it would be if its lists could change, where that differs. */
function withChangingLists(answer, { id, method, params }) {
  if (answer.result?.capabilities && isHandshake({ method })) {
    const { capabilities } = answer.result;
    for (const list of LISTS) capabilities[list] = { ...capabilities[list], listChanged: true };
    return answer;
  }
  if (method === "subscriptions/listen" && answer.params) {
    for (const key of LISTS.map((list) => `${list}ListChanged`)) {
      answer.params.notifications[key] = params.notifications[key];
    }
    return answer;
  }
  if (answer.error?.code === METHOD_NOT_FOUND && Object.hasOwn(EMPTY_LISTS, method)) {
    const uncached = { resultType: "complete", ttlMs: 0, cacheScope: "private" };
    return { jsonrpc: "2.0", id, result: { ...EMPTY_LISTS[method], ...uncached } };
  }
  return undefined;
}

function probeWith(_meta) {
  return { jsonrpc: "2.0", id: "dev-probe", method: "server/discover", params: { _meta } };
}

/** A client gives up on a server that refuses one of these, so they wait for one that works. */
function isHandshake({ method }) {
  return /^(initialize|server\/discover|subscriptions\/listen)$/.test(method);
}

/** What is not JSON is passed on as it is, and the server answers it. */
function parse(line) {
  try {
    return Object(JSON.parse(line));
  } catch {
    return {};
  }
}
