import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, test } from "vitest";
import { repository, scratch } from "../support/cli.js";
import { layOutApp, proveMounted } from "./support.js";

const folder = scratch();
beforeAll(async () => {
  await layOutApp(folder);
  symlinkSync(join(repository, "node_modules"), join(folder, "node_modules"), "junction");
});

test.each(["express", "hono"])("the handler works in %s", (name) =>
  proveMounted(folder, [process.execPath, `${name}.mjs`]),
);
