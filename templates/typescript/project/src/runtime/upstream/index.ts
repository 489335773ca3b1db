// All that imported tools, their tests and the files in src/apis import.
export { defineApi } from "./api.js";
export { asFile, asFileOrValue, asPart, withOtherFields } from "./body.js";
export { fromCredential } from "./credentials.js";
export { asUuid } from "./request.js";
export { anyInteger, int64, onlyKeys, responseFields } from "./schemas.js";
export { withStyle } from "./styles.js";
export { apiSettings } from "../api/api-settings.js";
