import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { importOpenApi } from "../../src/commands/import-openapi/index.js";
import { projectPlan } from "../../src/project/project.js";
import { applyPlan } from "../../src/system/apply.js";
import { requireProject } from "../../src/project/find.js";
import { mcpGen, repository } from "../support/cli.js";
import { generate, script } from "../support/project.js";

const folder = join(repository, "../shared/openapi");

// bench/openapi-proof.js gives each document a project of its own, and a validator its requests.
test(
  "the OpenAPI Initiative's examples import, build, lint and pass the checker",
  { timeout: 180_000 },
  async ({ skip }) => {
    skip(!existsSync(folder), "../shared/openapi is absent");
    const documents = readdirSync(folder, { recursive: true }).filter((path) =>
      path.includes("separate") ? /swagger\.\w+$/.test(path) : /\.(json|yaml)$/.test(path),
    );
    const root = await generate(["--tools", "none", "--transport", "stdio", "--store", "memory"]);
    const project = requireProject(root);
    const operations = new Map();
    for (const [n, path] of documents.entries()) {
      const options = {
        source: join(folder, path),
        all: true,
        baseUrl: "http://127.0.0.1:4010",
        apiName: `api${n}`,
      };
      const { added, skipped } = await importOpenApi(project, options);
      expect(skipped.filter(({ operation }) => !operation.startsWith("webhook"))).toEqual([]);
      operations.set(
        path.replaceAll("\\", "/"),
        added.map(({ operation }) => operation),
      );
    }
    expect(operations.get("v2.0/yaml/petstore-separate/spec/swagger.yaml")).toEqual([
      "GET /pets",
      "POST /pets",
      "GET /pets/{id}",
      "DELETE /pets/{id}",
    ]);
    applyPlan(projectPlan(project));

    await script(root, "build");
    await script(root, "lint");
    const { exitCode, stdout } = await mcpGen(["check"], { cwd: root });
    expect(exitCode, stdout).toBe(0);
  },
);
