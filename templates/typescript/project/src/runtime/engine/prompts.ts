import type { PromptMessage } from "../api/prompt.js";
import { parseArguments } from "./arguments.js";
import type { Prompt } from "./catalogue/prompts.js";
import { checkedBlock, checkSize } from "./content.js";
import { runWithContext } from "./items.js";
import type { UserRequest } from "./request.js";
import { fromText } from "./sent-values.js";

export function renderPrompt(
  request: UserRequest,
  { definition, input }: Prompt,
  args: Record<string, unknown>,
): Promise<{ messages: PromptMessage[] }> {
  const { settings } = request.engine;
  return runWithContext(request, async (ctx) => {
    const values = await parseArguments(input, fromText(args, input.json, settings));
    const rendered = await definition.render(values as Record<string, unknown>, ctx);
    const given: PromptMessage[] =
      typeof rendered === "string"
        ? [{ role: "user", content: { type: "text", text: rendered } }]
        : rendered;
    const messages = given.map(({ role, content }) => ({ role, content: checkedBlock(content) }));
    checkSize(
      messages.map(({ content }) => content),
      definition.maxResultChars ?? settings.MCP_MAX_RESULT_CHARS,
      "The server's author can raise it with maxResultChars on the prompt.",
    );
    return { messages };
  });
}
