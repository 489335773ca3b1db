// During `npm install --global GIT_URL`, npm runs this in a clone whose own install was global
// too, so the build's tools are missing. They are installed here, into the clone.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

if (!existsSync("node_modules/rolldown")) {
  execSync("npm ci --global=false --location=project --include=dev --ignore-scripts --no-audit", {
    stdio: ["ignore", 2, 2],
  });
}
execSync("node scripts/build.js --prune", { stdio: ["ignore", 2, 2] });
