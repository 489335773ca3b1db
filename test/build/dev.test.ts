import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { edit, write } from "../generator/support.js";
import { generate } from "../support/project.js";
import { addTool, connect, small } from "./support.js";

const until = (check) => vi.waitFor(check, { timeout: 40_000, interval: 100 });

test.each([
  ["legacy", "legacy"],
  ["modern", { pin: "2026-07-28" }],
])(
  "a %s client stays connected through saves, and hears of new lists",
  { timeout: 120_000 },
  async (_era, mode) => {
    const root = await generate(small);
    const heard = {};
    const listen = (list) => ({
      debounceMs: 0,
      onChanged: (_error, items) => (heard[list] = items?.map(({ name }) => name)),
    });
    const client = await connect([join(root, "scripts/dev.js")], {
      options: {
        capabilities: { elicitation: { form: {} } },
        versionNegotiation: { mode },
        listChanged: { tools: listen("tools"), prompts: listen("prompts") },
      },
    });
    client.setRequestHandler("elicitation/create", () => ({
      action: "accept",
      content: { confirm: true },
    }));
    expect((await client.listPrompts()).prompts).toEqual([]);

    addTool(root, "throws", 'export const wrong: number = "text";', 'throw new Error("boom");');
    for (const pause of [20, 60, 140]) {
      await sleep(pause);
      edit(root, "src/tools/hello.ts", (text) => `${text}// saved\n`);
    }
    addTool(root, "asks", "", 'return "confirmed";');
    edit(root, "src/tools/asks.ts", (text) =>
      text.replace('"read",', '"idempotent", confirm: () => "Sure?",'),
    );
    write(
      root,
      "src/prompts/index.ts",
      'import { definePrompt } from "../runtime/index.js";\nexport const first = definePrompt({ name: "first", description: "New.", render: () => "text" });',
    );
    await until(() =>
      expect(heard).toEqual({ tools: ["asks", "hello", "throws"], prompts: ["first"] }),
    );
    await until(() => expect(client.log).toMatch(/throws\.ts.*TS2322/));
    // The question needs the capability that the client declared to the first server.
    await until(async () => expect(await client.text("asks")).toBe("confirmed"));
    await until(async () => expect(await client.text("throws")).toContain("boom"));

    edit(root, "src/tools/hello.ts", (text) => `${text}throw new Error("at start");`);
    await until(() => expect(client.text("throws")).rejects.toThrow("The server has ended"));
    edit(root, "src/tools/hello.ts", (text) => text.replace(/throw new.*$/, ""));
    await until(async () => expect(await client.text("throws")).toContain("boom"));
  },
);
