// The language's reserved words, then the names that generated files import or rely on. A module
// that exports `then` would pass for a promise.
const reserved = new Set(
  `arguments await break case catch class const continue debugger default delete do else enum eval
  export extends false finally for function if implements import in instanceof interface let new
  null package private protected public return static super switch this throw true try typeof
  undefined var void while with yield
  then z ctx input exports require defineTool defineHandle defineResource definePrompt`.split(
    /\s+/,
  ),
);

/** The exported name for `send_invoice`: `sendInvoice`. Two portable names never share one. */
export function identifier(name: string): string {
  const camel = name.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
  return reserved.has(camel) ? `${camel}_` : camel;
}

/** The file name for `send_invoice`, without extension: `send-invoice`. */
export function fileStem(name: string): string {
  const stem = name.replaceAll("_", "-");
  // index.ts is the list of exports; the others are devices on Windows.
  return /^(index|con|prn|aux|nul|com\d|lpt\d)$/.test(stem) ? `${stem}_` : stem;
}
