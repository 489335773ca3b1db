// What the user should know about the tools that an import has added.
import type { ApiSpec } from "../core/api-spec.js";
import type { Entry } from "./catalogue.js";
import { COMFORTABLE_TOOLS, tokensOf } from "./select.js";

/** A list of this many tokens is large, however few its tools. */
const COMFORTABLE_TOKENS = 20_000;
/** One tool of this many tokens leaves a model little room to work in. */
const HUGE_TOOL_TOKENS = 8000;
const MAX_NAMED = 10;

export const isLargeList = (tools: Entry[]): boolean =>
  tools.length > COMFORTABLE_TOOLS || (tools.length > 5 && tokensOf(tools) > COMFORTABLE_TOKENS);

export const SEARCH_ADVICE = `Models choose best among at most ${COMFORTABLE_TOOLS} small tools, and some clients take only 128. To list a search tool in their place, run: mcp-gen upgrade --with tool-search`;

export function hugeToolsNote(tools: Entry[]): string | undefined {
  const huge = tools
    .filter(({ tokens }) => tokens > HUGE_TOOL_TOKENS)
    .sort((a, b) => b.tokens - a.tokens);
  if (huge.length === 0) return undefined;
  const named = huge
    .slice(0, MAX_NAMED)
    .map(
      ({ spec, tokens }) =>
        `${spec.name} (about ${Number(tokens.toPrecision(2)).toLocaleString("en-US")} tokens)`,
    );
  if (huge.length > MAX_NAMED) named.push(`${huge.length - MAX_NAMED} more`);
  return `Too large for a model to use well: ${named.join(", ")}. Delete the arguments that you do not need from each one's file, or remove it.`;
}

export function unsignedNote({ credentials }: ApiSpec): string | undefined {
  if (credentials.length > 0) return undefined;
  return "The document names no credential, so the tools send none. If the API needs one, import again with --credential bearer, basic, header:NAME or query:NAME.";
}

/** Marks the credentials without which the most tools cannot work. Others are for a few tools. */
export function withRequiredCredentials(api: ApiSpec, tools: Entry[]): ApiSpec {
  const needs = api.credentials.map(
    ({ id }) =>
      tools.filter(
        ({ request: { auth } }) =>
          api.signIn.includes(id) || (auth.length > 0 && auth.every((ids) => ids.includes(id))),
      ).length,
  );
  const most = Math.max(1, ...needs);
  const credentials = api.credentials.map((credential, index) =>
    needs[index] === most ? { ...credential, required: true } : credential,
  );
  return { ...api, credentials };
}
