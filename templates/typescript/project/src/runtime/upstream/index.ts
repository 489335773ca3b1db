// All that imported tools and the files in src/apis import.
export { defineApi } from "./api.js";
export { asFile } from "./body.js";
export { asUuid } from "./request.js";
export { withStyle } from "./styles.js";
