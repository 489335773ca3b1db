import { describe, expect, it } from "vitest";
import { eras, testClient } from "../src/runtime/testing.js";

const uri = "ui://views/orders";

describe.each(eras)("the view orders (%s)", (era) => {
  it("is linked to search_orders", async () => {
    const client = await testClient({ era });
    const { tools } = await client.listTools();
    const tool = tools.find(({ name }) => name === "search_orders");
    expect(tool?._meta?.ui).toMatchObject({ resourceUri: uri });
  });

  it("builds into one page", async () => {
    const client = await testClient({ era });
    const { contents } = await client.readResource({ uri });
    expect(contents).toMatchObject([
      {
        mimeType: "text/html;profile=mcp-app",
        text: expect.stringContaining('<script type="module">'),
      },
    ]);
  });
});
