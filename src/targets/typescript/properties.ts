// Reads and adds the properties of a definition, and leaves the rest of its file as it is.
import type { ObjectExpression, ObjectProperty } from "@babel/types";
import { nameOf } from "./syntax.js";

export const propertyOf = (
  { properties }: ObjectExpression,
  key: string,
): ObjectProperty | undefined =>
  properties.filter((each) => each.type === "ObjectProperty").find((p) => nameOf(p.key) === key);

/** Adds `property`, such as `media: true`, after the definition's `name`. */
export function withProperty(text: string, options: ObjectExpression, property: string): string {
  const { start, end } = propertyOf(options, "name")!;
  const indent = text.slice(text.lastIndexOf("\n", start!) + 1, start!);
  const [restOfLine, lineEnd] = /^[ \t]*,[ \t]*(?:\/\/.*)?(\r?\n)/.exec(text.slice(end!)) ?? [];
  const [at, added] =
    restOfLine && !indent.trim()
      ? [end! + restOfLine.length, `${indent}${property},${lineEnd}`]
      : [end!, `, ${property}`];
  return text.slice(0, at) + added + text.slice(at);
}
