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
