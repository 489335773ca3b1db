// The pages that users see. `html` escapes every value, so a client's name stays text.
import type { Context } from "hono";
import { html, raw } from "hono/html";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { randomId } from "../store/ids.js";
import type { Client } from "./clients/metadata.js";
import { isLoopbackUri } from "./clients/redirect-uris.js";

type Html = ReturnType<typeof html>;

const STYLE = `
:root { color-scheme: light dark; --page: #f4f5f7; --card: #fff; --text: #1b1f27; --soft: #565e6c;
  --line: #d9dde4; --accent: #2554d6; --on-accent: #fff; --note: #fff5dc; }
@media (prefers-color-scheme: dark) {
  :root { --page: #111318; --card: #1b1e25; --text: #e9ebf0; --soft: #a3abba;
    --line: #363b47; --accent: #8fb0ff; --on-accent: #0d1526; --note: #352c15; }
}
* { box-sizing: border-box; }
body { margin: 0; padding: 1rem; min-height: 100vh; display: grid; place-items: center;
  background: var(--page); color: var(--text); font: 1rem/1.5 system-ui, sans-serif; }
main { width: 100%; max-width: 31rem; padding: clamp(1.25rem, 5vw, 2rem); background: var(--card);
  border: 1px solid var(--line); border-radius: 14px; overflow-wrap: anywhere; }
h1 { margin: 0 0 .5rem; font-size: 1.35rem; line-height: 1.3; overflow: hidden; }
p, dt, small { color: var(--soft); }
p, dd { margin: 0; }
dl { margin: 1.25rem 0; border-bottom: 1px solid var(--line); }
dt { padding-top: .75rem; border-top: 1px solid var(--line); font-size: .85rem; }
dd { padding-bottom: .75rem; }
small { display: block; font-size: .85rem; }
code { display: inline-block; margin-top: .25rem; padding: 0 .4rem; font-size: .85rem;
  border: 1px solid var(--line); border-radius: 6px; }
a { display: inline-block; margin-top: 1.25rem; color: var(--accent); }
.note { padding: .75rem 1rem; border-radius: 8px; background: var(--note); color: var(--text);
  font-size: .9rem; }
form { display: flex; flex-wrap: wrap; gap: .75rem; margin-top: 1.5rem; }
button { flex: 1 1 auto; padding: .65rem 1rem; border: 1px solid var(--line); border-radius: 8px;
  background: none; color: inherit; font: inherit; font-weight: 600; cursor: pointer; }
button[value="approve"] { border-color: var(--accent); background: var(--accent);
  color: var(--on-accent); }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
`;

async function page(
  c: Context,
  status: ContentfulStatusCode,
  title: string,
  content: Html,
): Promise<Response> {
  const nonce = randomId();
  const document = await html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${title}</title>
        ${raw(`<style nonce="${nonce}">${STYLE}</style>`)}
      </head>
      <body>
        <main>${content}</main>
      </body>
    </html>`;
  return c.html(document, status, {
    // No `form-action`: Chromium would apply it to the redirects that follow the form.
    "content-security-policy": `default-src 'none'; style-src 'nonce-${nonce}'; base-uri 'none'; frame-ancestors 'none'`,
    "x-frame-options": "DENY",
    "x-content-type-options": "nosniff",
    // With `no-referrer`, the form would be posted with `Origin: null`.
    "referrer-policy": "same-origin",
  });
}

export interface Consent {
  server: string;
  client: Client;
  redirectUri: string;
  provider: string;
  providerScopes: string[];
  /** Where the decision is posted, and the signed request that goes with it. */
  action: string;
  form: string;
}

export function consentPage(c: Context, consent: Consent): Promise<Response> {
  const { server, client, redirectUri, provider, providerScopes, action, form } = consent;
  const { protocol, host } = new URL(redirectUri);
  const isLocal = isLoopbackUri(redirectUri) || protocol !== "https:";
  const warning = isLocal
    ? "Any program on this computer can use this name. Go on only if you have just started this sign-in yourself."
    : `Go on only if you have just started this sign-in yourself, and trust ${host}.`;
  return page(
    c,
    200,
    `Sign in to ${server}`,
    html`<h1>Let <bdi>${client.name}</bdi> use <bdi>${server}</bdi>?</h1>
      <p>It will be able to do all that you can do on this server.</p>
      <dl>
        <dt>The client's name comes from</dt>
        <dd>${client.publisher ?? "The client itself. Nobody has checked it."}</dd>
        <dt>Access goes to</dt>
        <dd>
          <strong>${host}</strong>${isLocal && ", a program on this computer"}
          <small>${redirectUri}</small>
        </dd>
        <dt>This server will ask ${provider} for</dt>
        <dd>${providerScopes.map((scope) => html`<code>${scope}</code> `)}</dd>
      </dl>
      <p class="note">${warning}</p>
      <form method="post" action="${action}">
        <input type="hidden" name="form" value="${form}" />
        <button name="decision" value="deny">Cancel</button>
        <button name="decision" value="approve">Continue with ${provider}</button>
      </form>`,
  );
}

export interface Problem {
  title: string;
  text: string;
  /** Tells the waiting client of the failure. */
  backUrl?: string;
}

export function problemPage(
  c: Context,
  status: ContentfulStatusCode,
  { title, text, backUrl }: Problem,
): Promise<Response> {
  const link = backUrl && html`<a href="${backUrl}">Return to ${new URL(backUrl).host}</a>`;
  return page(
    c,
    status,
    title,
    html`<h1>${title}</h1>
      <p>${text}</p>
      ${link}`,
  );
}
