import { button, element, emptyMessage, fields, openView } from "../../runtime/views/page/index.js";
import { show, table, type InputOf, type OutputOf } from "../../runtime/views/page/index.js";
import type { Action } from "../../runtime/views/page/index.js";
import type * as tools from "../../tools/index.js";

type Search = InputOf<typeof tools, "search_orders">;
type Page = OutputOf<typeof tools, "search_orders">;
type Order = OutputOf<typeof tools, "get_order">;
type Reorder = Action<InputOf<typeof tools, "reorder">, OutputOf<typeof tools, "reorder">>;

const STATUSES: Record<Order["status"], string> = {
  pending: "Pending",
  shipped: "Shipped",
  cancelled: "Cancelled",
};

const view = openView<typeof tools>();
const main = document.querySelector("main")!;
const results = element("div", { class: "stack" });
const status = element(
  "select",
  {},
  new Option("All", ""),
  ...Object.entries(STATUSES).map(([value, label]) => new Option(label, value)),
);
const filter = element("label", { class: "row" }, "Status", status);

/** The search whose results are shown, and to which "Back" returns. */
let current: Search = {};

/** By order: one that got no answer may have been placed, so its key must outlast "Back". */
const unanswered = new Map<string, Reorder>();

view.onResult("search_orders", (output, input) => {
  current = input;
  status.value = input.status ?? "";
  main.replaceChildren(filter, results);
  void show(results, output, renderPage);
});

status.addEventListener("change", () => {
  void search({ limit: current.limit, status: (status.value || undefined) as Search["status"] });
});

function search(input: Search): Promise<void> {
  current = input;
  filter.hidden = false;
  return show(results, () => view.call("search_orders", input), renderPage);
}

function open(order_id: string): Promise<void> {
  filter.hidden = true;
  const place = element("div", { class: "stack" });
  void show(place, () => view.call("get_order", { order_id }), renderOrder);
  const back = button("← Back", () => search(current), { class: "link" });
  return show(results, Promise.resolve(), () => [element("div", {}, back), place]);
}

function renderPage({ orders, next_cursor }: Page) {
  const list = table(orders, [
    ["Order", ({ order_id }) => orderLink(order_id)],
    ["Items", ({ items }) => items.map(({ sku, quantity }) => `${quantity} × ${sku}`).join(", ")],
    ["Status", badge],
  ]);
  const pages = [
    current.cursor && button("First page", () => search({ ...current, cursor: undefined })),
    next_cursor && button("Next page", () => search({ ...current, cursor: next_cursor })),
  ].filter((each) => each instanceof HTMLElement);
  return [
    orders.length > 0 ? list : emptyMessage("No orders found."),
    pages.length > 0 && element("div", { class: "row" }, ...pages),
  ];
}

function renderOrder(order: Order) {
  // One action is one key. A double click, or "Try again" after a lost reply, orders once.
  const reorder = unanswered.get(order.order_id) ?? view.action("reorder");
  async function send() {
    unanswered.set(order.order_id, reorder);
    const placed = await reorder({ order_id: order.order_id });
    unanswered.delete(order.order_id);
    return placed;
  }
  const outcome = element("div", { class: "outcome" });
  const orderAgain = () =>
    show(outcome, send, ({ order_id }) =>
      element("p", { class: "success", role: "status" }, "Ordered as ", orderLink(order_id)),
    );
  return [
    fields([
      ["Order", order.order_id],
      ["Status", badge(order)],
    ]),
    table(order.items, [
      ["Product", ({ sku }) => sku],
      ["Quantity", ({ quantity }) => String(quantity)],
    ]),
    element("div", {}, button("Order again", orderAgain, { class: "primary" })),
    outcome,
  ];
}

function orderLink(id: string): HTMLElement {
  return button(id.slice(0, 8), () => open(id), { class: "link", title: `Open order ${id}` });
}

function badge(order: Order): HTMLElement {
  return element("span", { class: `status ${order.status}` }, STATUSES[order.status]);
}
