import { apiSettings } from "../api/api-settings.js";
import type { Server } from "./base-url.js";
import { type Credential, settingsOf } from "./credentials.js";

/** Makes an API's settings known to --help and --describe, and so to server.json and bundles. */
export function describeSettings({ name: api, baseUrl }: Server, credentials: Credential[]): void {
  apiSettings.set(baseUrl.setting, {
    description: `The base URL of ${api}`,
    required: false,
    secret: false,
  });
  for (const credential of credentials) {
    settingsOf(credential).forEach((name, index) => {
      const description = `The ${wordsFor(credential)[index]} for ${api}`;
      apiSettings.set(name, { description, required: credential.required ?? false, secret: true });
    });
  }
}

function wordsFor(credential: Credential): string[] {
  if (credential.type === "basic") return ["username", "password"];
  return credential.type === "bearer" ? ["token"] : [`${credential.name} value`];
}
