import { tmpdir } from "node:os";
import type { Answers } from "../../core/answers.js";
import { UsageError } from "../../core/errors.js";
import { isNewer } from "../../core/version.js";
import type { Toolchain } from "../target.js";

const oldestGo = "1.26";
const steps = { install: ["mod", "tidy"], build: ["build", "-o", "build/", "./cmd/server"] };

async function go(args: string[], cwd: string): Promise<{ ok: boolean; output: string }> {
  const { run } = await import("../../system/process.js");
  return run("go", args, { cwd, env: { CGO_ENABLED: process.env.CGO_ENABLED ?? "0" } });
}

async function checkInstalled(): Promise<void> {
  const { ok, output } = await go(["version"], tmpdir());
  const version = ok ? /\bgo(\d[\d.]*)/.exec(output)?.[1] : undefined;
  if (version && !isNewer(oldestGo, version)) return;
  const found = version ? `this is Go ${version}` : "there is no working go on the PATH";
  throw new UsageError(
    `A Go project needs Go ${oldestGo} or later, and ${found}. Get it from https://go.dev/dl/, or pass --no-install. Nothing was written.`,
  );
}

export const toolchain = ({ transport }: Answers): Toolchain => ({
  manager: "go",
  commands: {
    install: `go ${steps.install.join(" ")}`,
    build: `go ${steps.build.join(" ")}`,
    test: "go test ./...",
    dev: transport === "stdio" ? "go test ./..." : "go run ./cmd/server http",
  },
  checkInstalled,
  run: (step, root) => go(steps[step], root),
  entry: process.platform === "win32" ? "build/server.exe" : "build/server",
  sources: ["cmd", "internal"],
});
