import Handlebars from "handlebars";

const oneLine = (text: string): string => text.replace(/\s+/g, " ").trim();

/** A JSON value that is also valid in TypeScript and YAML, which end lines at more characters. */
export const literal = (value: unknown): string =>
  JSON.stringify(value).replace(
    /[\u007f-\u009f\u2028\u2029\ufeff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

/** One helper for each place where a user's text can land. A bare `{{value}}` is not escaped. */
const encoders: Record<string, (value: string) => string> = {
  ts: literal,
  yaml: literal,
  markdown: (text) =>
    oneLine(text)
      .replace(/[\\`*_[\]<>|~]|&(?=#?\w+;)|^[#+=-]/g, "\\$&")
      .replace(/^(\d+)([.)])/, "$1\\$2"),
};

const handlebars = Handlebars.create();

// Strict mode checks `{{typo}}`, but not the argument of a helper.
for (const [name, helper] of Object.entries({
  ...encoders,
  if: handlebars.helpers.if!,
  unless: handlebars.helpers.unless!,
  each: handlebars.helpers.each!,
})) {
  handlebars.registerHelper(name, function (this: unknown, value: unknown, options) {
    if (value === undefined) {
      throw new Error(`Template line ${options.loc.start.line}: {{${name}}} got no value.`);
    }
    return Reflect.apply(helper, this, [value, options]);
  });
}

handlebars.registerHelper("eq", (a: unknown, b: unknown) => a === b);

const compiled = new Map<string, Handlebars.TemplateDelegate>();

/** Renders a template's text. Every name that it uses must be defined: pass null for "none". */
export function render(template: string, data: object): string {
  if (!compiled.has(template)) {
    // In dist/, `compile` only looks up what scripts/precompile.js compiled at build time.
    compiled.set(template, handlebars.compile(template, { noEscape: true, strict: true }));
  }
  return compiled.get(template)!(data);
}
