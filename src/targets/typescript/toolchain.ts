import type { Answers } from "../../core/answers.js";
import type { Toolchain } from "../target.js";

export const toolchain = ({ packageManager, transport, platform }: Answers): Toolchain => ({
  manager: packageManager,
  commands: {
    install: `${packageManager} install`,
    build: `${packageManager} run build`,
    test: `${packageManager} run test`,
    dev: `${packageManager} run ${transport === "stdio" ? "inspect" : "dev"}`,
  },
  async run(step, root) {
    const { install, runScript } = await import("../../system/package-manager.js");
    return step === "install"
      ? install(packageManager, root)
      : runScript(packageManager, root, step);
  },
  entry: "build/index.js",
  interpreter: process.execPath,
  launcher: platform === "workers" ? "scripts/serve.js" : undefined,
  sources: ["src"],
});
