// What the tool returned is what arrives, and nothing else does.
import Ajv from "ajv";
import { expect } from "vitest";
import { eras, textOf, tokenOf, until } from "../harness/clients.js";
import { Refuse } from "../harness/witness.js";

const ORDINARY = [
  "qty\r10\r20",
  "a\x1fb\x1ec\fd\ve\x85f\r\n\t <b>&",
  "🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f} 👩‍🚀 🏳️‍🌈 1️⃣",
  "\u2067می\u200cخواهم\u2069 \u202bسلام\u202c\u200f",
  "สวัสดี\u200bครับ a\u2060b \ufeffid,name soft\u00adhyphen 葛\u{e0100}",
];

const listed = async (client, name) =>
  (await client.rpc("tools/list")).result.tools.find((tool) => tool.name === name);

export const results = {
  needs: ["core"],
  define(it) {
    it.for(eras)("keep ordinary text exactly (%s)", async (era, { one, probe }) => {
      for (const text of ORDINARY) {
        const { id } = probe(() => ({ text }));
        expect(await one.text("probe_text", { id }, { era })).toBe(text);
        expect((await one.output("probe_read", { id }, { era })).text).toBe(text);
        const refusing = probe(() => Promise.reject(new Refuse(text)));
        expect(await one.text("probe_text", { id: refusing.id }, { era })).toBe(text);
      }
    });

    it("spell what drives a terminal or hides text, and delete nothing", async ({ one, probe }) => {
      const text = `a\x1b]0;t\x07b\u202ec\u{e0041}\x9b\0d${"\u200b".repeat(6)}🏴\u{e0061}\u{e007f}`;
      const { id } = probe(() => ({ n: 1, text }));
      expect(await one.text("probe_text", { id })).toBe(
        String.raw`a\u001b]0;t\u0007b\u202ec\udb40\udc41\u009b\u0000d${"\\u200b".repeat(6)}${"🏴"}\udb40\udc61\udb40\udc7f`,
      );
      const result = await one.call("probe_read", { id });
      expect(textOf(result).replace("🏴", "")).toMatch(/^[ -~]+$/);
      expect(JSON.parse(textOf(result))).toEqual({ n: 1, text });
      expect(result.structuredContent).toEqual({
        n: 1,
        // Some clients show the model only this, as JSON, which spells the first 32 characters itself.
        text: `a\x1b]0;t\x07b\\u202ec\\udb40\\udc41\\u009b\0d${"\\u200b".repeat(6)}🏴\\udb40\\udc61\\udb40\\udc7f`,
        _notice: expect.stringContaining("spelled out"),
      });
    });

    it("are refused, never cut, when they are too large", async ({ one, probe }) => {
      const ofLength = (length) => ({ id: probe(() => ({ text: "é".repeat(length) })).id });
      expect(await one.text("probe_text", ofLength(40_000))).toHaveLength(40_000);
      expect(await one.text("probe_text", ofLength(40_001))).toMatch(
        /40001 characters.*Ask for less/,
      );
    });

    it("fit the listed schema when they carry a notice", async ({ one, probe }) => {
      const { keyed } = probe();
      await one.call("probe_write", keyed);
      const { structuredContent } = await one.call("probe_write", keyed);
      const fits = new Ajv({ strict: false }).compile(
        (await listed(one, "probe_write")).outputSchema,
      );
      expect(structuredContent).toHaveProperty("_notice");
      expect([fits(structuredContent), fits({ n: "one" })]).toEqual([true, false]);
    });

    it("hide a crash behind an id, which the log explains", async ({ one, probe }) => {
      const { id } = probe(() =>
        Promise.reject(
          new Error("postgres://app:hunter2@db and https://api.test/?api_key=sk-live-1 failed"),
        ),
      );
      const result = await one.call("probe_read", { id, note: "card-4242" });
      expect([result.isError, result.structuredContent]).toEqual([true, undefined]);
      const [, errorId] =
        /^Internal error ([\da-f-]{36})\. The server's log has the details\.$/.exec(textOf(result));
      const line = await until(() =>
        one.server.log
          .split("\n")
          .slice(0, -1)
          .find((each) => each.includes(errorId)),
      );
      expect(line).toContain("postgres://app:***@db");
      expect(one.server.log).not.toMatch(
        new RegExp(`hunter2|sk-live|card-4242|${tokenOf(one.user)}`),
      );
      expect(await one.output("probe_read", { id: probe().id })).toEqual({ n: 1 });
    });
  },
};

export const media = {
  needs: ["media"],
  define(it) {
    it("comes with the output as text, since some clients would drop it", async ({
      one,
      probe,
    }) => {
      expect(await listed(one, "probe_media")).not.toHaveProperty("outputSchema");
      const { keyed } = probe();
      const content = [{ text: '{"n":1}' }, { type: "image", data: "cG5n", mimeType: "image/png" }];
      const results = [await one.call("probe_media", keyed), await one.call("probe_media", keyed)];
      expect(results).toMatchObject([
        { content },
        { content: [...content, { text: expect.stringContaining("Replay") }] },
      ]);
      for (const result of results) expect(result).not.toHaveProperty("structuredContent");
    });
  },
};
