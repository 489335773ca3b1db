const MAX_NAMED = 5;
const MAX_KEY_CHARS = 64;

/** Names each key that an object does not declare, and the declared one that is nearest to it. */
export function undeclaredKeysMessage(keys: string[], declared: string[]): string {
  const sentences = keys.slice(0, MAX_NAMED).map((whole) => {
    const key = whole.slice(0, MAX_KEY_CHARS);
    const [nearest] = declared
      .map((name) => ({ name, distance: distance(key.toLowerCase(), name.toLowerCase()) }))
      .sort((a, b) => a.distance - b.distance);
    const hint = nearest ? `The nearest is "${nearest.name}".` : "There are none here.";
    return `${JSON.stringify(key)} is not a declared argument. ${hint}`;
  });
  if (keys.length > MAX_NAMED) sentences.push(`Nor are ${keys.length - MAX_NAMED} more.`);
  return sentences.join(" ");
}

/** The share of letters that must be changed, added or dropped to turn one word into the other. */
function distance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 1; i <= a.length; i++) {
    const next = [i];
    for (let j = 1; j <= b.length; j++) {
      const change = row[j - 1]! + (a[i - 1] === b[j - 1] ? 0 : 1);
      next[j] = Math.min(change, row[j]! + 1, next[j - 1]! + 1);
    }
    row = next;
  }
  return row[b.length]! / Math.max(a.length, b.length, 1);
}
