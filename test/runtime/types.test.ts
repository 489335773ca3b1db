// What the compiler tells an author.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { generate, script } from "../support/project.js";

const output = 'output: z.object({ status: z.enum(["open", "closed"]) })';
const picture = 'image(new Uint8Array(), "image/png")';
const file = '{ type: "resource", resource: { uri: "a://b", text: "" } }';
const withBlock = (block) =>
  `run: async () => reply({ output: { status: "open" }, content: [${block}] })`;

const fine = [
  `${output}, media: true, ${withBlock(picture)}`,
  `${output}, ${withBlock('{ type: "text", text: "" }, { type: "resource_link", uri: "a://b", name: "b" }')}`,
  `${output}, run: () => reply({ output: { status: "open" }, _meta: { a: 1 } })`,
  `${output}, run: async () => ({ status: "open" })`,
  `run: () => reply({ content: [${picture}] })`,
  `longRunning: true, media: true, run: () => reply({ content: [${picture}] })`,
  "longRunning: true, run: async () => ({ rows: [1] })",
  "longRunning: true, run: async () => {}",
  "longRunning: true, run: async (): Promise<unknown> => 1",
  "input: z.object({ at: z.date() }), run: ({ at }, ctx) => `${at.getTime()} ${{ ...ctx }.user}`",
];
const needsMedia = [
  `${output}, ${withBlock(picture)}`,
  `${output}, ${withBlock(file)}`,
  `${output}, media: false, ${withBlock(picture)}`,
  `longRunning: true, run: () => reply({ content: [${picture}] })`,
];

it("asks for media: true where a client would lose the media, and nowhere else", async () => {
  const root = await generate(["--tools", "none"]);
  const lines = [...fine, ...needsMedia].map(
    (rest) => `defineTool({ name: "a", description: "A.", effect: "read", ${rest} });`,
  );
  const imports =
    'import { z } from "zod"; import { defineTool, image, reply } from "./runtime/index.js";';
  writeFileSync(join(root, "src/cases.ts"), [imports, ...lines].join("\n"));
  const report = await script(root, "typecheck").catch((error) => error.all);
  const errors = report.split(/^(?=src\/)/m).filter((part) => part.startsWith("src/"));
  expect(
    errors.map((error) => Number(/\((\d+),/.exec(error)[1]) - 2 - fine.length),
    report,
  ).toEqual([0, 1, 2, 3]);
  for (const error of errors) expect(error).toContain("Add `media: true`");
});
