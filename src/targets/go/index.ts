import type { Answers } from "../../core/answers.js";
import { UsageError } from "../../core/errors.js";
import type { Target } from "../target.js";
import { filesOfItem, filesUsing, ownerOfUri, ownersOf, removeFiles } from "./item-files.js";
import { addPrompt, addResource, addTool } from "./items.js";
import { authorsFiles, managed } from "./managed.js";
import { addStarterSet, smokeCall } from "./starters.js";
import { toolchain } from "./toolchain.js";

function checkAnswers(answers: Answers): void {
  if (!["token", "oauth", "none"].includes(answers.auth)) {
    throw new UsageError(`A Go project has no --auth ${answers.auth}. Use token, oauth or none.`);
  }
  if (answers.registryName) {
    throw new UsageError("A Go project has no --registry-name: server.json lists an npm package.");
  }
}

export const go: Target = {
  label: "Go",
  manifest: "go.mod",
  features: () => [],
  checkAnswers,
  managed,
  authorsFiles,
  items: {
    addStarterSet,
    addTool,
    addResource,
    addPrompt,
    list: ownersOf,
    ownerOfUri,
    filesOf: filesOfItem,
    remove: removeFiles,
    usersOf: filesUsing,
    smokeCall,
  },
  toolchain,
};
