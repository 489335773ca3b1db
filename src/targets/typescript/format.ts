/** Formats a file as the generated project's own formatter would, or with other `options`. */
export async function formatSource(
  path: string,
  text: string,
  options?: import("oxfmt").FormatConfig,
): Promise<string> {
  const { format } = await import("oxfmt");
  const { code, errors } = await format(path, text, options);
  if (errors[0]) throw new Error(`The generated ${path} does not parse: ${errors[0].message}`);
  return code;
}

/** The same text for a file, whichever formatter has been over it. What does not parse stays as it is. */
export const reformat = (path: string, text: string): Promise<string> =>
  formatSource(path, text, { objectWrap: "collapse" }).catch(() => text);

/** The lines of code that goes into a comment, where the formatter would not reach it. */
export async function formatComment(
  code: string,
  options: import("oxfmt").FormatConfig = { printWidth: 90 },
): Promise<string[]> {
  return (await formatSource("example.ts", code, options)).trimEnd().split("\n");
}
