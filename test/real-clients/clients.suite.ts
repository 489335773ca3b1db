// Real clients, between a generated server and a scripted model. Each assertion is about what the
// model receives, what the user is asked, or what the tool did. Run with `npm run test:clients`.
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { claudeCode } from "./clients/claude-code.js";
import { ALL_TOOLS, codex, codexCodeMode, codexUnattended } from "./clients/codex.js";
import { gemini } from "./clients/gemini.js";
import { startConversation } from "./conversation.js";
import { installClients } from "./install.js";
import { record, recorded, samplesOf } from "./recording.js";
import { buildServer } from "./server.js";

const patiently = { timeout: 30_000, interval: 50 };
const yes = { action: "accept", content: { confirm: true } };
const key = (name) => ({ idempotency_key: `key-of-${name}` });

/** A string field of the JSON in a result, whatever the client has wrapped around it. */
function field({ text }, name) {
  const value = new RegExp(`"${name}": ?"([^"]+)"`).exec(text)?.[1];
  expect(value, `${name} in ${text}`).toBeDefined();
  return value;
}

let entry;
beforeAll(async () => {
  [entry] = await Promise.all([buildServer(), installClients()]);
});

/** One conversation for all the tests of the enclosing block, since a client is slow to start. */
function conversation(client, transport, era) {
  const talk = {};
  const cleanUps = [];
  beforeAll(async () => {
    const onEnd = (cleanUp) => cleanUps.push(cleanUp);
    Object.assign(talk, await startConversation({ client, transport, era, entry, onEnd }));
  });
  afterAll(() => cleanUps.reverse().forEach((cleanUp) => cleanUp()));

  /** Does as a model is told to: calls get_job for as long as the job is working. */
  talk.follow = async (name, args) => {
    let seen = await talk.call(name, args);
    while (seen.text.includes("Call get_job")) {
      seen = await talk.call("get_job", { job_id: field(seen, "job_id") });
    }
    return seen;
  };
  return talk;
}

describe.each(
  [
    { client: claudeCode, transport: "http", era: "modern" },
    { client: claudeCode, transport: "http", era: "legacy" },
    { client: claudeCode, transport: "stdio", era: "modern" },
    { client: claudeCode, transport: "stdio", era: "legacy" },
    { client: codex, transport: "http", era: "modern" },
    { client: codex, transport: "http", era: "legacy" },
    { client: codex, transport: "stdio", era: "modern" },
    { client: codex, transport: "stdio", era: "legacy" },
    { client: codexCodeMode, transport: "http", era: "legacy" },
    { client: gemini, transport: "http", era: "legacy" },
    { client: gemini, transport: "stdio", era: "legacy" },
  ].map((cell) => [`${cell.client.name}, ${cell.transport}, ${cell.era}`, cell]),
)("%s", (title, { client, transport, era }) => {
  const talk = conversation(client, transport, era);
  const canBeAsked = client !== gemini;
  const count = (event) => talk.events().filter((each) => each === event).length;

  it("offers the model the starter's tools, and a key for each write", async () => {
    const offer = client === codexCodeMode ? await talk.call(ALL_TOOLS) : talk.prompt;
    const prompt = JSON.stringify(offer);
    for (const word of ["place_order", "export_orders", "get_job", "idempotency_key"]) {
      expect(prompt.includes(word), word).toBe(true);
    }
  });

  it("uses the starter to its end", async () => {
    const basket_id = field(await talk.call("create_basket"), "basket_id");
    const item = { basket_id, sku: "tea", quantity: 2, ...key("item") };
    expect((await talk.call("add_item", item)).text).toContain('"item_count":1');
    const order_id = field(
      await talk.call("place_order", { basket_id, ...key("order") }),
      "order_id",
    );
    expect(field(await talk.call("get_order", { order_id }), "status")).toBe("pending");
    expect(field(await talk.call("search_orders", { status: "pending" }), "order_id")).toBe(
      order_id,
    );

    talk.user.answers = [yes];
    const cancelled = await talk.call("cancel_order", { order_id, ...key("cancel") });
    expect(field(cancelled, "status")).toBe("cancelled");
    const asked = talk.user.asked.splice(0).map(({ message }) => message);
    expect(asked).toEqual(canBeAsked ? [`Cancel order ${order_id}?`] : []);
    expect((await talk.follow("export_orders")).text).toContain(`${order_id},cancelled,1`);
  });

  it("speaks the era that this block is about", () => {
    const { params } = talk.requests().find(({ body }) => body?.method === "tools/call").body;
    const version = params._meta["io.modelcontextprotocol/protocolVersion"];
    expect(version).toBe(era === "modern" ? "2026-07-28" : undefined);
  });

  it("sends what requests.json holds (RECORD=1 rewrites it)", () => {
    const samples = samplesOf(talk.requests());
    if (process.env.RECORD) record(title, samples);
    // Codex's _meta names the platform's sandbox, so only its keys are the same everywhere.
    const shapeOf = (all) =>
      Object.entries(all).map(([method, { headers, body }]) => ({
        method,
        headers,
        params: Object.keys(body.params ?? {}).sort(),
        meta: Object.keys(body.params?._meta ?? {}).sort(),
      }));
    expect(shapeOf(samples)).toEqual(shapeOf(recorded()[title]));
  });

  it("shows that a result is a replay, whatever its shape and size", async () => {
    const basket_id = field(await talk.call("create_basket"), "basket_id");
    const item = { basket_id, sku: "jam", quantity: 1, ...key("replay") };
    for (const [name, args, result] of [
      ["add_item", item, '"item_count":1'],
      ["send_mail", key("mail"), "Sent."],
      ["import_rows", key("rows"), '"row 0"'],
    ]) {
      expect((await talk.call(name, args)).text).not.toContain("Replay");
      const { text } = await talk.call(name, args);
      expect(text).toContain(result);
      expect(text).toMatch(/Replay .* from \d{4}-\d\d-\d\dT.* Nothing was done again/);
    }
    expect(count("mailed")).toBe(1);
  });

  it("shows a tool's error, and what is wrong with an argument", async () => {
    expect((await talk.call("get_order", { order_id: "none" })).text).toContain("No such order.");
    expect((await talk.call("search_orders", { limit: 0 })).text).toContain("limit");
  });

  it("takes dates, unions and free JSON, and null for an optional argument", async () => {
    // Gemini CLI holds arguments to the schema itself, and would never send the null.
    const note = client === gemini ? undefined : null;
    const args = { at: "2027-01-02T03:04:05Z", id: 7, extra: { a: [1] }, pair: ["x", 2], note };
    expect((await talk.call("take_arguments", args)).text).toContain(
      '2027 7 {"a":[1]} x,2 no note',
    );
  });

  it("shows the result of a call that reported progress", async () => {
    expect((await talk.call("count_slowly")).text).toContain("Counted.");
  });

  it("shows an image and the output beside it", async () => {
    const seen = await talk.call("draw_chart");
    expect(seen).toEqual({ text: expect.stringContaining('{"points":7}'), images: 1 });
  });

  it("shows a remark and a link beside the output", async () => {
    const { text } = await talk.call("export_file");
    for (const part of ['"rows":9', "Two rows were skipped.", "notes://exports/1.csv"]) {
      expect(text).toContain(part);
    }
  });

  it("shows the image of a job that was confirmed and asked a question", async () => {
    talk.user.answers = [yes, { action: "accept", content: { title: "Grüße 😀" } }];
    const args = { ...key("poster"), title: canBeAsked ? undefined : "Grüße 😀" };
    const seen = await talk.follow("render_poster", args);
    const asked = talk.user.asked.splice(0).map(({ message }) => message);
    expect(seen).toEqual({ text: expect.stringContaining("Grüße 😀"), images: 1 });
    expect(asked).toEqual(canBeAsked ? ["Render it?", "Which title?"] : []);
  });

  it("shows how to follow a job, that it was cancelled, and its result", async () => {
    const working = await talk.call("slow_report");
    expect(working.text).toMatch(/still working.*Call get_job/);
    const stopped = await talk.call("cancel_job", { job_id: field(working, "job_id") });
    expect(stopped.text).toContain("The job was cancelled.");

    const job_id = field(await talk.call("slow_report"), "job_id");
    talk.finishJobs();
    expect((await talk.follow("get_job", { job_id })).text).toContain('"rows":42');
  });

  if (canBeAsked) {
    it("runs a tool only once its user has confirmed", async () => {
      const no = { action: "accept", content: { confirm: false } };
      talk.user.answers = [{ action: "decline" }, { action: "cancel" }, no, yes];
      for (let refusals = 0; refusals < 3; refusals++) {
        expect((await talk.call("wipe", key("wipe"))).text).toContain("did not confirm");
      }
      expect(count("wiped")).toBe(0);
      expect((await talk.call("wipe", key("wipe"))).text).toContain("Wiped.");
      expect((await talk.call("wipe", key("wipe"))).text).toContain("Replay");
      expect(count("wiped")).toBe(1);
      const asked = talk.user.asked.splice(0).map(({ message }) => message);
      expect(asked).toEqual(Array(4).fill("Wipe everything?"));
    });

    it("puts a job's questions to its user", async () => {
      talk.user.answers = [
        { action: "accept", content: { city: "Oslo" } },
        { action: "accept", content: { nights: 3 } },
        { action: "decline" },
      ];
      expect((await talk.follow("plan_trip")).text).toContain("3 nights in Oslo");
      expect((await talk.follow("plan_trip")).text).toContain("stay home");
      expect(talk.user.asked.splice(0)).toMatchObject([
        { message: "Where to?", schema: { properties: { city: { type: "string" } } } },
        { message: "How long?", schema: { properties: { nights: { type: "integer" } } } },
        { message: "Where to?" },
      ]);
    });
  } else {
    it("shows why a tool that needs the user cannot run", async () => {
      expect((await talk.call("wipe", key("wipe"))).text).toMatch(/elicitation.*Nothing was done/);
      expect(count("wiped")).toBe(0);
      expect((await talk.follow("plan_trip")).text).toContain("elicitation");
    });
  }

  it("stops a tool when the client's time is up", async () => {
    expect((await talk.call("hang", { tag: "late" })).text).toMatch(/timed out|timeout/i);
    await vi.waitUntil(() => count("stopped late") === 1, patiently);
  });

  // Gemini CLI only closes its connection, which over legacy HTTP does not mean a cancel.
  const cancelsAtInterrupt = client !== gemini || transport === "stdio";
  it(`${cancelsAtInterrupt ? "stops a tool" : "lets a tool go on"} when the user interrupts`, async () => {
    talk.call("hang", { tag: "interrupted" }).catch(() => {});
    await vi.waitUntil(() => count("began interrupted") === 1, patiently);
    talk.interrupt();
    if (cancelsAtInterrupt) {
      await vi.waitUntil(() => count("stopped interrupted") === 1, patiently);
    } else {
      await talk.exited;
      await sleep(2000);
      expect(talk.requests().at(-1).body.method).toBe("tools/call");
      expect(count("stopped interrupted")).toBe(0);
    }
  });
});

describe(codexUnattended.name, () => {
  const talk = conversation(codexUnattended, "http", "legacy");

  it("cannot confirm for its user", async () => {
    expect((await talk.call("wipe", key("wipe"))).text).toContain("did not confirm");
    expect([talk.events(), talk.user.asked]).toEqual([[], []]);
  });
});
