import type { ToolResult } from "../../api/content.js";
import { digest, fingerprint } from "../../store/ids.js";
import { InvalidArguments } from "../arguments.js";
import { Refusal } from "../refusal.js";
import { withoutAbsent, type CheckedCall } from "./checked-call.js";

/** How long keys and tasks are kept. */
export const KEPT_MS = 24 * 3600_000;

/** What a key has been used for. With neither `result` nor `task`, its call has not ended. */
export interface KeyRecord {
  /** Of the arguments, after text was converted to what the schema wants. */
  fingerprint: string;
  /** Of the arguments exactly as sent, if any text was converted. */
  sent?: string;
  /** Of the arguments without those that count as absent, if there are any such. */
  meaning?: string;
  at: number;
  /** `ctx.idempotencyKey`, unless that is the record's own name. */
  forward?: string;
  result?: ToolResult;
  task?: string;
}

export const recordKeyOf = (name: string): string => `call:${name}`;

/** The name of the record of this call's key: unique to server, user, tool and key. */
export async function recordNameOf({ request, tool, sentKey }: CheckedCall): Promise<string> {
  const { engine, scope, caller } = request;
  const parts = [engine.settings.MCP_STORE_NAMESPACE, scope.id, tool.definition.name, sentKey];
  const shared = digest(JSON.stringify(parts));
  const configuration = engine.installation.configurationFor(caller.user);
  if (!configuration) return shared;

  // Version 0.1 knew no configurations. Its records have no `forward`, and a retry must find them.
  const own = digest(JSON.stringify([...parts, configuration]));
  const old = await scope.get<KeyRecord>(recordKeyOf(shared));
  return old && !old.value.forward && !(await scope.get(recordKeyOf(own))) ? shared : own;
}

export async function newKeyRecord(
  { request, tool, args, sentArgs }: CheckedCall,
  name: string,
): Promise<KeyRecord> {
  const converted = fingerprint(args);
  const sent = fingerprint(sentArgs);
  const given = withoutAbsent(args, tool.input.json);
  const hasAbsent = Object.keys(given).length < Object.keys(args).length;
  const meaning = hasAbsent ? fingerprint(given) : converted;
  const forward = await request.engine.installation.forwardedKey(
    request.caller.user,
    name,
    meaning,
  );
  return {
    fingerprint: converted,
    sent: sent === converted ? undefined : sent,
    meaning: hasAbsent ? meaning : undefined,
    at: Date.now(),
    forward: forward === name ? undefined : forward,
  };
}

export function isRetryOf(record: KeyRecord, call: CheckedCall): boolean {
  // Which text is converted depends on the schema, and a deploy may have changed that.
  if ((record.sent ?? record.fingerprint) === fingerprint(call.sentArgs)) return true;
  return hasSameArguments(record, call, call.args);
}

function hasSameArguments(
  record: KeyRecord,
  { tool }: CheckedCall,
  args: CheckedCall["args"],
): boolean {
  if (record.fingerprint === fingerprint(args)) return true;
  const meaning = fingerprint(withoutAbsent(args, tool.input.json));
  return (record.meaning ?? record.fingerprint) === meaning;
}

/** The model must learn that its first call counts, or it will make the operation a second time. */
export function otherArguments(record: KeyRecord, call: CheckedCall): Refusal {
  const state = record.result ? "already happened" : "already began, and may have happened";
  const first = `The first call with this idempotency_key ${state}, at ${new Date(record.at).toISOString()}. This one did nothing`;
  // The author's check threw, so the difference may be no more than an undeclared key.
  if (call.invalid && !(call.invalid instanceof InvalidArguments)) {
    const message = `${first}, since it has other arguments. Drop any that the tool does not declare, or send the first ones again, to get that call's result.`;
    return new Refusal("key_reused", message);
  }
  const undeclared = call.invalid instanceof InvalidArguments ? call.invalid.undeclared : [];
  if (
    undeclared.length > 0 &&
    hasSameArguments(record, call, withoutPaths(call.args, undeclared))
  ) {
    const names = undeclared.map((path) => path.join(".")).join(", ");
    const message = `${first}, since it adds what the tool does not declare: ${names}. Drop that and send the same key again, to get the first call's result.`;
    return new Refusal("key_reused", message);
  }
  const message = `${first}, since it has other arguments. Send the first ones again to get that call's result. A new key would make a second operation, so use a new key only if that is what you want.`;
  return new Refusal("key_reused", message);
}

function withoutPaths(args: CheckedCall["args"], paths: PropertyKey[][]): CheckedCall["args"] {
  const copy = structuredClone(args);
  for (const path of paths) {
    const holder = path.slice(0, -1).reduce((value: any, key) => value?.[key], copy);
    if (typeof holder === "object") delete holder?.[path.at(-1)!];
  }
  return copy;
}
