import { expect, test } from "vitest";
import { authChoices, packageManagers, storeChoices } from "../../src/core/answers.js";
import { parseSteps, stepsFor } from "../../src/project/changelog.js";
import { manifest, readChangelog } from "../../src/system/own-package.js";
import { mcpGen } from "../support/cli.js";
import { generate } from "../support/project.js";
import { editJson, write } from "./support.js";

test("the changelog starts at this version, and its conditions name real answers", () => {
  const known = {
    transport: ["stdio", "http"],
    store: storeChoices,
    auth: authChoices,
    packageManager: packageManagers,
    openapi: ["true", "false"],
    ownDatabase: ["true", "false"],
  };
  expect(/^## (.*)/m.exec(readChangelog())[1]).toBe(manifest.version);
  for (const { text, conditions } of parseSteps(readChangelog())) {
    expect(text).not.toMatch(/<!--|\]\(/);
    for (const [name, values] of conditions.filter(([each]) => each !== "code"))
      expect(known[name], text).toEqual(expect.arrayContaining(values));
  }
});

const changelog = `# Changelog
## 0.10.0
### Upgrade steps
- All,
  on two lines.
- Both. <!-- if store=redis,postgres auth=token -->
### Changes
- No step.
## 0.9.0
### Upgrade steps
- Imports. <!-- if openapi=true -->
- Local. <!-- if transport=stdio -->
`;

test.each([
  [
    "0.8.0",
    { transport: "both", openapi: true },
    ["Imports.", "Local.", "All, on two lines.", "Both."],
  ],
  ["0.8.0", { transport: "http", store: "sqlite" }, ["All, on two lines."]],
  ["0.9.0", { transport: "stdio" }, ["All, on two lines."]],
  ["0.10.0", { transport: "both" }, []],
])("from %s with %j", (from, answers, texts) => {
  const steps = stepsFor(
    changelog,
    from,
    [{ store: "redis", auth: "token", ...answers }],
    () => false,
  );
  expect(steps.map(({ text }) => text)).toEqual(texts);
});

test("upgrade prints the steps that apply, once, and a placeholder has to wait for it", async () => {
  const cwd = await generate(["--tools", "none", "--auth", "oauth"]);
  editJson(cwd, ".mcp-gen/project.json", (state) => (state.version = "0.1.0"));
  write(cwd, ".env", "MCP_AUTH=none\n");
  expect((await mcpGen(["add-tool", "a"], { cwd })).stderr).toContain("Run mcp-gen upgrade first");

  const { json, stderr } = await mcpGen(["upgrade", "--json"], { cwd });

  for (const { text } of json.steps) expect(stderr).toContain(text);
  expect(stderr).toMatch(/z\.looseObject[^]*MCP_ALLOW_UNAUTHENTICATED/);
  expect(stderr).not.toMatch(/MCP_STORE_ALLOW_LOSS|16 characters/);
  expect((await mcpGen(["upgrade", "--json"], { cwd })).json.steps).toEqual([]);
});

test("a step about something in the code is printed only if the author's files have it", async () => {
  const cwd = await generate(["--tools", "none", "--transport", "stdio"]);
  editJson(cwd, ".mcp-gen/project.json", (state) => (state.version = "0.1.0"));
  const printed = async () =>
    (await mcpGen(["upgrade", "--dry-run", "--json"], { cwd })).json.steps;

  const before = await printed();
  expect(before.length).toBeLessThanOrEqual(6);
  write(cwd, "src/pay.ts", "export const keyOf = (ctx) => ctx.idempotencyKey;\n");

  const added = (await printed()).filter(({ text }) => !before.some((step) => step.text === text));
  expect(added.map(({ text }) => text)).toEqual([expect.stringContaining("ctx.idempotencyKey")]);
});
