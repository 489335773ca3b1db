import { expect, it } from "vitest";
import { buildPage } from "../../templates/typescript/project/scripts/views/page.js";
import { write } from "../generator/support.js";
import { scratch } from "../support/cli.js";

function page(files) {
  const folder = scratch();
  const all = { "index.html": '<link rel="stylesheet" href="a.css?v=2">', ...files };
  for (const [path, text] of Object.entries(all)) write(folder, path, text);
  return buildPage(folder, new Set());
}

it("inlines a file however its address is written", async () => {
  const html = `<img src="my logo.png"><img src='my%20logo.png?v=1'><img src="">`;
  const inlined = '<img src="data:image/png;base64,eA==">';
  expect(await page({ "index.html": html, "my logo.png": "x" })).toBe(
    `${inlined}${inlined}<img src="">`,
  );
  const files = { "a.css": "@import url(b.css);", "b.css": "a{src:url( f.ttf )}", "f.ttf": "x" };
  expect(await page(files)).toBe('<style>a{src:url("data:font/ttf;base64,eA==")}</style>');
});

it("leaves CSS strings and data: URLs as they are", async () => {
  const css = `a{content:"/* url(x) */";mask:url("data:image/svg+xml,<g fill='url(%23a)'/>")}`;
  expect(await page({ "a.css": css })).toBe(`<style>${css}</style>`);
});

it("refuses a reference that would load nothing in the host", async () => {
  await expect(page({ "a.css": "a{b:url(c.bmp)}", "c.bmp": "" })).rejects.toThrow("cannot hold");
  await expect(page({ "a.css": '@import "b.css" print;' })).rejects.toThrow('with "print"');
});
