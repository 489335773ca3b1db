// A copy of .env can have any name, so the bundle's files are searched for its secrets too.
import { isSecret } from "../clients/secrets.js";
import { parseDotenv } from "../core/dotenv.js";
import { UsageError } from "../core/errors.js";
import type { Contents } from "../targets/bundle-part.js";

/** A shorter value may be an ordinary word. */
const minSecretChars = 12;

/** TOKEN_FILE and TOKEN_URL say where a secret is, and the code may have the same default. */
const isPlace = (value: string): boolean => /^\.{1,2}\/|^~\/|^https?:\/\/[^@?]*$/.test(value);

export function refuseLeaks({ about, files }: Contents, envText: string): void {
  for (const [name, value = ""] of Object.entries(parseDotenv(envText))) {
    const setting = about.settings.find((each) => each.name === name);
    const isLocation = isPlace(value) && !/webhook/i.test(name);
    if (value.length < minSecretChars || isLocation || !isSecret(name, value, setting)) continue;
    for (const [path, { bytes }] of files) {
      if (path.startsWith("node_modules/") || !Buffer.from(bytes).includes(value)) continue;
      throw new UsageError(
        `${path} holds the value that .env gives ${name}, and whoever gets the bundle could read it. Take it out of that file or its source, or stop shipping the file.`,
      );
    }
  }
}
