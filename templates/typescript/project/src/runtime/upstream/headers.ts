// What a response's headers tell the model: where to go next, and when.

const ALWAYS_SHOWN = ["retry-after", "location", "link"];
const PAGING =
  /(^|[-_])(pages?|paging|total|count|next|prev(ious)?|offset|marker|more|range)([-_]|$)|cursor|pagina|continuation|next(page|token|link)|total(count|pages)/;
const PRIVATE =
  /cookie|auth(?!or($|[-_]))|secret|password|credential|session|api[-_]?key|[cx]srf|jwt/;

function isShown(name: string, declared: string[]): boolean {
  if (PRIVATE.test(name)) return false;
  if (ALWAYS_SHOWN.includes(name) || PAGING.test(name)) return true;
  // Only a page's token or key is known not to be a credential.
  return declared.includes(name) && !/token|key/.test(name);
}

/** The paging headers and the `declared` ones, as lines. Never a cookie or a credential. */
export function headerLines(headers: Headers, declared: string[] = []): string[] {
  const lowerCase = declared.map((name) => name.toLowerCase());
  return [...headers]
    .filter(([name]) => isShown(name, lowerCase))
    .map(([name, value]) => {
      const spelled =
        declared[lowerCase.indexOf(name)] ??
        name.replace(/\b[a-z]/g, (first) => first.toUpperCase());
      return `${spelled}: ${value}`;
    });
}

/** The lines that fit whole, since half a link or cursor is a wrong one. The next page comes first. */
export function linesThatFit(lines: string[], maxChars: number): string[] {
  if (lines.join("\n").length <= maxChars) return lines;
  const single = lines.flatMap((line) =>
    /^link: /i.test(line)
      ? line
          .slice(6)
          .split(/,\s*(?=<)/)
          .map((link) => `Link: ${link}`)
      : line,
  );
  const leadsOn = (line: string): number =>
    Number(/^[^:]*(next|cursor|continuation)|rel="?next/i.test(line));
  const kept: string[] = [];
  let room = maxChars;
  for (const line of single.sort((a, b) => leadsOn(b) - leadsOn(a) || a.length - b.length)) {
    if (line.length >= room) continue;
    kept.push(line);
    room -= line.length + 1;
  }
  return [...kept, "Some headers were too long to show."];
}

/** How long the API asks its client to wait, if it does. */
export function secondsToWait(headers: Headers): number | undefined {
  const exhausted = ["X-RateLimit", "X-Rate-Limit", "RateLimit"].find(
    (prefix) => headers.get(`${prefix}-Remaining`) === "0",
  );
  const written = headers.get("Retry-After") ?? (exhausted && headers.get(`${exhausted}-Reset`));
  if (!written) return undefined;

  // By the API's own clock, if it shows it.
  const now = (Date.parse(headers.get("Date") ?? "") || Date.now()) / 1000;
  let seconds = /^\d+(\.\d+)?$/.test(written) ? Number(written) : Date.parse(written) / 1000;
  // A number this large is a point in time, in Unix seconds or milliseconds.
  if (seconds > 1e12) seconds /= 1000;
  if (seconds > 1e9) seconds -= now;
  return Number.isFinite(seconds) ? Math.max(1, Math.ceil(seconds)) : undefined;
}
