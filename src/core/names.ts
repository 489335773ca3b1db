import { UsageError } from "./errors.js";

/** Clients call a tool `mcp__SERVER__TOOL`, and model APIs stop at 64 characters. */
const nameBudget = 57;
const maxServerName = 24;
export const reservedServerNames = ["workspace", "computer-use", "claude-in-chrome"];

/** Tools that the runtime adds itself. */
export const reservedToolNames = ["get_job", "cancel_job"];

/** `sendInvoice`, `send-invoice` and `Send Invoice` all give `send_invoice`. May be empty. */
export function snakeCase(text: string): string {
  const words = text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/([a-z0-9])([A-Z])/g, "$1 $2")
    .replace(/([A-Z])([A-Z][a-z])/g, "$1 $2")
    .toLowerCase()
    .match(/[a-z0-9]+/g);
  return words?.join("_") ?? "";
}

export const kebabCase = (text: string): string => snakeCase(text).replaceAll("_", "-");

/** The name that clients see, from a package name or any other text. */
export function serverNameFrom(text: string): string {
  const name = kebabCase(text.replace(/^@[^/]*\//, "")) || "mcp-server";
  const usable = /^[a-z]/.test(name) && !reservedServerNames.includes(name) ? name : `mcp-${name}`;
  return usable.slice(0, maxServerName).replace(/-$/, "");
}

export const maxToolNameLength = (serverName: string): number => nameBudget - serverName.length;

/** The portable name of a tool, resource or prompt, from what the user typed. */
export function itemName(text: string): string {
  if (/[,;]/.test(text)) throw new UsageError(`"${text}" is a list. Give one name at a time.`);
  const name = snakeCase(text);
  const losesLetters = /(?![a-z])\p{L}/iu.test(text.normalize("NFKD"));
  if (/^[a-z]/.test(name) && !losesLetters) return name;
  throw new UsageError(
    `"${text}" gives no name that all clients accept. Start with a letter and use a-z, digits and _, as in send_invoice.`,
  );
}

export function toolName(text: string, serverName: string): string {
  const name = itemName(text);
  if (reservedToolNames.includes(name)) {
    throw new UsageError(`${name} is the name of a tool that the runtime adds. Choose another.`);
  }
  const limit = maxToolNameLength(serverName);
  if (name.length > limit) {
    throw new UsageError(
      `The tool name ${name} has ${name.length} characters. Clients put the server's name (${serverName}) before it, which leaves ${limit}. Choose a shorter one.`,
    );
  }
  return name;
}
