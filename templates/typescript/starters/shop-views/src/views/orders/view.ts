import { defineView } from "../../runtime/views/define.js";

export default defineView({
  description: "Search your orders, open one, and order the same again.",
  // While this is empty, the page can reach no other site. To allow one, name its origin:
  // { connectDomains: ["https://api.example.com"], resourceDomains: ["https://cdn.example.com"] }
  csp: {},
});
