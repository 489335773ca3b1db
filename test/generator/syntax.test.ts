// A project's source is read by a parser, so how it is laid out or commented makes no difference.
import { expect, test } from "vitest";
import { Draft } from "../../src/core/draft.js";
import { parseObject } from "../../src/core/json.js";
import { addExport, listExports, removeExports } from "../../src/targets/typescript/exports.js";
import { listTemplates, readTemplate } from "../../src/system/own-package.js";
import { namedAfter } from "../../src/targets/typescript/items.js";
import { definitionsIn, importsIn, withoutLayout } from "../../src/targets/typescript/syntax.js";

const index = "src/tools/index.ts";
const withIndex = (text) => ({ files: new Draft((path) => (path === index ? text : undefined)) });

test.each([
  'export const a = defineTool({ input: { name: "no" }, /* why */ "name": `b` });',
  'import { defineTool as tool } from "x"; const a: Tool = tool<T>({ name: "b" }) satisfies T;',
  'const NAME = "b" as const; export const a = runtime.defineTool({ name: NAME });',
  '/* const c = defineTool({ name: "d" }) */\nconst a = defineTool({ name: "b" })',
])("%s defines b", (text) => {
  expect(definitionsIn(text)).toEqual([{ variable: "a", type: "Tool", name: "b" }]);
});

test("imports of every form are found, and none in comments or text", () => {
  const text = `import a from "a"; export * from "b"; await import(\`c\`); require("d");
    type E = import("e").E; /*\nimport "f" */ const g = 'import x from "g"';`;

  expect(importsIn("x.ts", text).sort()).toEqual(["a", "b", "c", "d", "e"]);
  expect(importsIn("x.ts", `x = ${"[".repeat(100_000)}`)).toBeUndefined();
});

test("an index is edited by statement, and its comments stay", () => {
  const comment = '/*\nexport { old } from "./old.js";\n*/\n';
  const project = withIndex(
    `${comment}export { a as b } from './a'; export * from "./sub/c.js"\nexport {\n  z, // }\n} from "./z.js";\n`,
  );
  expect(Object.fromEntries(listExports(project, "src/tools"))).toEqual({
    "src/tools/a.ts": ["b"],
    "src/tools/sub/c.ts": [],
    "src/tools/z.ts": ["z"],
  });

  removeExports(project, ["src/tools/old.ts", "src/tools/sub/c.ts", "src/tools/z.ts"]);
  expect(project.files.read(index)).toBe(`${comment}export { a as b } from './a'; \n`);
});

test("a new export goes to its place in the alphabet", () => {
  const line = (name) => `export { ${name} } from "./${name}.js";\n`;
  const project = withIndex(`// Tools.\n${line("b")}${line("d")}`);

  for (const name of "cea") addExport(project, `src/tools/${name}.ts`, line(name), true);

  expect(project.files.read(index)).toBe(`// Tools.\n${[..."abcde"].map(line).join("")}`);
});

test.each([
  ["(a + b) * c", "a + b * c"],
  ['f("a b")', 'f("ab")'],
  ["f(`a b`)", "f(`a  b`)"],
  ["f(0)", "f(1)"],
  ["f(a, [b])", "f([a], b)"],
  ["f()", "f() // mine"],
])("%s and %s differ by more than layout", (a, b) => {
  expect(withoutLayout("x.ts", a)).not.toBe(withoutLayout("x.ts", b));
});

test("a manifest that is nested too deep is refused by name", () => {
  const text = `{"a":${"[".repeat(100_000)}${"]".repeat(100_000)}}`;

  expect(() => parseObject("package.json", text)).toThrow(/package.json.*200 levels/);
});

test("each item of a starter set is named after its file, which creation relies on", () => {
  const paths = listTemplates("typescript/starters").filter((path) =>
    /src\/(tools|resources|prompts)\//.test(path),
  );

  expect(paths).toContain("hello/src/tools/hello.ts");
  for (const path of paths) {
    expect(definitionsIn(readTemplate(`typescript/starters/${path}`))).toMatchObject([
      namedAfter(path),
    ]);
  }
});
