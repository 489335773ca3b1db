import { expect, it } from "vitest";
import { probeViews } from "../../src/check/views.js";

const mimeType = "text/html;profile=mcp-app";
const replies = {
  "ui://good": { result: { contents: [{ mimeType, text: "<p>" }] } },
  "ui://plain": { result: { contents: [{ mimeType: "text/html", text: "<p>" }] } },
  "ui://empty": { result: { contents: [{ mimeType, text: "" }] } },
  "ui://gone": { error: { code: -32602, message: "Not found" } },
  "ui://scoped": { status: 403 },
};

it("names each tool whose view a host could not load", async () => {
  const tools = [
    ...Object.keys(replies).map((uri) => ({
      name: uri.slice(5),
      _meta: { ui: { resourceUri: uri } },
    })),
    { name: "flat", _meta: { "ui/resourceUri": "view.html" } },
    { name: "none" },
  ];
  const found = await probeViews(async (_method, { uri }) => replies[uri], tools);
  expect(found.map(({ seen }) => seen)).toEqual([
    '"plain" shows "ui://plain", whose type is "text/html"',
    '"empty" shows "ui://empty", which is empty',
    '"gone" shows "ui://gone", and reading that gave error -32602 "Not found"',
    '"flat" shows "view.html", which is no ui:// URI',
  ]);
});
