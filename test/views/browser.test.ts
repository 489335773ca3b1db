// A generated project's views in Chromium, behind the official host bridge.
import { randomUUID } from "node:crypto";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { connect, shipped } from "../build/support.js";
import { edit, write } from "../generator/support.js";
import { mcpGen } from "../support/cli.js";
import { findProgram, lacks } from "../support/databases.js";
import { build, generate } from "../support/project.js";
import { showView } from "./host.js";

const MARKUP = '<img src=x onerror="document.title=1"></script><b>bold</b>';

const TOOLS = `import { z } from "zod";
import { defineTool, ToolError } from "../runtime/index.js";
const about = { description: "A fixture." };
export const echo = defineTool({ ...about, name: "echo", effect: "read",
  input: z.object({ json: z.string() }),
  run({ json }) { if (json === "fail") throw new ToolError("<i>No.</i>"); return JSON.parse(json); } });
export const wipe = defineTool({ ...about, name: "wipe", effect: "write",
  confirm: () => "Wipe?", run: () => "wiped" });
export const slow = defineTool({ ...about, name: "slow", effect: "read", longRunning: true,
  run: () => new Promise((resolve) => setTimeout(resolve, 1500, { rows: 7 })) });
`;
const CONTROLS = `
import { button } from "../../runtime/views/page/index.js";
import "./more.css";
const wipe = view.action("wipe");
view.onResult("cho" as "echo", () => document.querySelector("h1")!.remove());
document.body.append(
  button("Wipe", () => show(main, () => wipe({}), renderValue)),
  button("Slow", () => show(main, view.call("slow", {}), ({ result }) => renderValue(result))),
  "</script><!-- $& $1",
);
`;

describe.skipIf(lacks("chromium"))("views in a browser", () => {
  let browser, entry;
  beforeAll(async () => {
    const root = await generate("--with views --transport stdio --store memory".split(" "));
    write(root, "src/tools/fixtures.ts", TOOLS);
    edit(root, "src/tools/index.ts", (text) => `${text}export * from "./fixtures.js";\n`);
    await mcpGen(["add-view", "any_value", "--tool", "echo"], { cwd: root });
    edit(root, "src/views/any-value/main.ts", (text) => text + CONTROLS);
    write(root, "src/views/any-value/more.css", "\uFEFFh1 { background: url(./dot.svg) }\r\n");
    write(root, "src/views/any-value/dot.svg", '<svg xmlns="http://www.w3.org/2000/svg"/>');
    await build(root);
    // Away from src/, as in a package or a bundle.
    entry = `${shipped(root)}/build/index.js`;
    browser = await chromium.launch({ executablePath: findProgram("chromium") });
  });
  afterAll(() => browser?.close());

  async function shop() {
    const client = await connect([entry]);
    const call = async (name, args = {}) =>
      (await client.callTool({ name, arguments: args })).structuredContent;
    const { basket_id } = await call("create_basket");
    await call("add_item", { basket_id, sku: MARKUP, quantity: 2, idempotency_key: randomUUID() });
    const { order_id } = await call("place_order", { basket_id, idempotency_key: randomUUID() });
    const count = async () => (await call("search_orders")).orders.length;
    return { client, count, link: { name: order_id.slice(0, 8) } };
  }

  it("orders once, through a double click, a lost reply and a second press", async () => {
    const { client, count, link } = await shop();
    const keys = [];
    async function relay(params) {
      const result = await client.callTool(params);
      if (params.name === "reorder" && keys.push(params.arguments.idempotency_key) === 1) {
        throw new Error("The connection was lost.");
      }
      return result;
    }
    const { frame, run, errors } = await showView(browser, client, "search_orders", { relay });
    await run();
    await frame.getByRole("button", link).click();
    await frame.getByRole("button", { name: "Order again" }).dblclick();
    await frame.getByRole("button", { name: "Try again" }).click();
    await frame.getByText("Ordered as").waitFor();
    await frame.getByRole("button", { name: "Order again" }).click();
    await frame.getByText("Ordered as").waitFor();
    expect(keys).toEqual([keys[0], keys[0]]);
    expect(await count()).toBe(2);
    expect(errors).toEqual([]);
  });

  it("keeps the key of a lost order through Back, and makes a new one after an answer", async () => {
    const { client, count, link } = await shop();
    let calls = 0;
    async function relay(params) {
      const result = await client.callTool(params);
      if (params.name === "reorder" && ++calls === 1) throw new Error("The connection was lost.");
      return result;
    }
    const { frame, run } = await showView(browser, client, "search_orders", { relay });
    await run();
    const counts = [];
    for (const outcome of ["Try again", "Ordered as", "Ordered as"]) {
      await frame.getByRole("button", link).click();
      await frame.getByText("Order again").click();
      await frame.getByText(outcome).waitFor();
      counts.push(await count());
      await frame.getByText("Back").click();
    }
    expect(counts).toEqual([2, 2, 3]);
  });

  it("works from the keyboard in a narrow frame, and follows the host's theme", async () => {
    const { client, count, link } = await shop();
    const { page, frame, run, tell } = await showView(browser, client, "search_orders", {
      width: 300,
    });
    const focused = () => frame.evaluate(() => document.activeElement.textContent);
    async function tabTo(...texts) {
      for (const text of texts) {
        await page.keyboard.press("Tab");
        await expect.poll(focused, { timeout: 10_000 }).toContain(text);
      }
      await page.keyboard.press("Enter");
    }
    await run();
    await frame.getByRole("button", link).waitFor();
    const overflow = (node) => node.scrollWidth - node.clientWidth;
    expect(await frame.locator("html").evaluate(overflow)).toBe(0);
    expect(await frame.locator(".table").evaluate(overflow)).toBe(0);
    await frame.getByLabel("Status").focus();
    await tabTo(link.name);
    await frame.getByText("Order again").waitFor();
    await tabTo("Back", "Order again");
    await frame.getByText("Ordered as").waitFor();
    expect(await count()).toBe(2);

    await frame.getByText("Back").click();
    await frame.getByLabel("Status").selectOption("shipped");
    await frame.getByText("No orders found.").waitFor();

    const background = () => frame.evaluate(() => getComputedStyle(document.body).backgroundColor);
    expect(await background()).toBe("rgb(255, 255, 255)");
    await tell("sendHostContextChange", { theme: "dark" });
    await expect.poll(background).toBe("rgb(28, 29, 33)");
    const variables = { "--color-background-primary": "rgb(1, 2, 3)" };
    await tell("sendHostContextChange", { styles: { variables } });
    await expect.poll(background).toBe("rgb(1, 2, 3)");
  });

  it("shows any output as text, with each state, a refused confirmation and a job", async () => {
    const client = await connect([entry], { env: { MCP_JOB_WAIT_SECONDS: "1" } });
    const { page, frame, run, tell, errors } = await showView(browser, client, "echo");
    await frame.getByText("Loading…").waitFor();
    await frame.getByText("</script><!-- $& $1").waitFor();
    expect(await frame.locator("h1").evaluate((h) => getComputedStyle(h).background)).toContain(
      "data:image/svg+xml",
    );

    await run({ json: JSON.stringify({ isPaid: false, lines: [{ [MARKUP]: MARKUP }, { n: 0 }] }) });
    await frame.locator("table").waitFor();
    expect(await frame.locator("dt, dd").allTextContents()).toEqual(["Is paid", "No"]);
    expect(await frame.locator("td").allTextContents()).toEqual([MARKUP, "—", "—", "0"]);
    expect(await frame.locator("main img, main b").count()).toBe(0);

    // Only the listener of a tool whose name ends like this one's would take the heading away.
    expect(await frame.locator("h1").count()).toBe(1);
    // A list that has the page's own name gets no second heading.
    expect(await frame.locator("h1, h2").allTextContents()).toEqual(["Any value", "Lines"]);
    await run({ json: JSON.stringify({ any_value: [{ n: 1 }] }) });
    await frame.getByRole("cell", { name: "1", exact: true }).waitFor();
    expect(await frame.locator("h1, h2").allTextContents()).toEqual(["Any value"]);
    expect((await frame.getByText("Wipe").boundingBox()).width).toBeLessThan(200);

    // Columns that do not fit are stacked, and an object in a cell keeps its width.
    const cells = [..."abcdefgh"].map((name) => [name, "W".repeat(8)]);
    const row = { ...Object.fromEntries(cells), contact: { email: "ann@example.com" } };
    await run({ json: JSON.stringify([row]) });
    await frame.getByText("ann@example.com").waitFor();
    const overflow = () => frame.locator(".table").evaluate((t) => t.scrollWidth - t.clientWidth);
    await expect.poll(overflow, { timeout: 10_000 }).toBe(0);
    await page.setViewportSize({ width: 1800, height: 600 });
    await frame.locator("thead").waitFor();
    expect((await frame.locator("tbody tr").boundingBox()).height).toBeLessThan(60);

    await run({ json: "[]" });
    await frame.getByText("Nothing to show.").waitFor();
    await run({ json: "fail" });
    expect(await frame.getByRole("alert").textContent()).toBe("<i>No.</i>");
    await tell("sendToolCancelled", {});
    await frame.getByText("The call was cancelled.").waitFor();

    await frame.getByText("Wipe").click();
    await frame.getByText("a view cannot ask for it. Nothing was done.").waitFor();
    expect(await frame.getByText("Try again").count()).toBe(0);
    await frame.getByText("Slow").click();
    expect(await frame.locator("dd").textContent()).toBe("7");
    expect(errors).toEqual([]);
  });
});
