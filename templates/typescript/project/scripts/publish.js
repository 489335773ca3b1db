// Brings README.md and server.json up to date with the built server. It runs before every pack.
// With --server-json, as after a build, it updates only that file and never fails.
import { isLocal, manifestOf, findPackage, root } from "./project.js";
import { describe } from "./publish/describe.js";
import { updateReadme } from "./publish/readme.js";
import { updateServerJson } from "./publish/server-json.js";

/** Whoever installs the package would look for a private dependency in the registry. */
function checkDependencies() {
  for (const [name, version] of Object.entries(manifestOf(root).dependencies ?? {})) {
    const folder = isLocal(name, version) && findPackage(name, root);
    if (!folder || !(manifestOf(folder).private || /^(file|link|portal):/.test(version))) continue;
    throw new Error(
      `${name} is built in, and your users cannot install it. Move it to "devDependencies".`,
    );
  }
}

const isAfterBuild = process.argv.includes("--server-json");
try {
  const description = describe();
  updateServerJson(description);
  if (!isAfterBuild) {
    checkDependencies();
    updateReadme(description);
  }
} catch (error) {
  console.error(`${isAfterBuild ? "server.json was not updated. " : ""}${error.message}`);
  process.exitCode = isAfterBuild ? 0 : 1;
}
