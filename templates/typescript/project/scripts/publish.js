// Brings README.md up to date with the built server. It runs before every pack.
import { isLocal, manifestOf, findPackage, root } from "./project.js";
import { describe } from "./publish/describe.js";
import { updateReadme } from "./publish/readme.js";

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

try {
  const description = describe();
  checkDependencies();
  updateReadme(description);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
