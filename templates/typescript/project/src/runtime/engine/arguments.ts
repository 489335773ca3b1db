import type { z } from "zod";
import type { Input } from "./catalogue/input.js";
import { Refusal } from "./refusal.js";

const MAX_ISSUES = 10;

type Issue = z.core.$ZodIssue;

export class InvalidArguments extends Refusal {
  /** The path of each key that the schema does not declare. */
  readonly undeclared: PropertyKey[][];

  constructor(issues: Issue[]) {
    const lines = issues
      .slice(0, MAX_ISSUES)
      .map(({ path, message }) => `\n- ${path.map(String).join(".") || "arguments"}: ${message}`);
    if (issues.length > MAX_ISSUES) lines.push(`\n- and ${issues.length - MAX_ISSUES} more`);
    super("invalid", `Correct these arguments and call again:${lines.join("")}`);
    this.undeclared = issues.flatMap((issue) =>
      issue.code === "unrecognized_keys" ? issue.keys.map((key) => [...issue.path, key]) : [],
    );
  }
}

/** What the author's code gets for these arguments. It throws InvalidArguments. */
export async function parseArguments(input: Input, args: unknown): Promise<unknown> {
  const { schema, mayBeAsync } = input.checker;
  const parsed = mayBeAsync ? await schema.safeParseAsync(args) : schema.safeParse(args);
  if (parsed.success) return parsed.data;
  throw new InvalidArguments(parsed.error.issues.flatMap(withinUnions));
}

/** Of a union, zod says only "Invalid input". The issues of the nearest branch say what to change. */
function withinUnions(issue: Issue): Issue[] {
  if (issue.code !== "invalid_union" || issue.message !== "Invalid input") return [issue];
  const hasWrongType = (branch: Issue[]): boolean =>
    branch.some(({ code, path }) => path.length === 0 && code !== "unrecognized_keys");
  const [nearest] = issue.errors
    .filter((branch) => !hasWrongType(branch))
    .sort((a, b) => mistakesIn(a) - mistakesIn(b));
  if (!nearest) return [{ ...issue, message: alternatives(issue) }];
  return nearest.flatMap((inner) =>
    withinUnions({ ...inner, path: [...issue.path, ...inner.path] }),
  );
}

/** What each branch of a union has against the value as a whole. */
function alternatives(union: z.core.$ZodIssueInvalidUnion): string {
  const messages = union.errors.flatMap((branch) => {
    const issue = branch.find(({ path }) => path.length === 0);
    return issue ? withinUnions(issue).filter(({ path }) => path.length === 0) : [];
  });
  const distinct = [...new Set(messages.map(({ message }) => message))];
  const listed = distinct.slice(0, MAX_ISSUES);
  if (distinct.length > MAX_ISSUES) listed.push(`one of ${distinct.length - MAX_ISSUES} more`);
  return listed.join("; or ").replaceAll("Invalid input: ", "") || union.message;
}

function mistakesIn(issues: Issue[]): number {
  return issues.reduce((sum, issue) => sum + ("keys" in issue ? issue.keys.length : 1), 0);
}
