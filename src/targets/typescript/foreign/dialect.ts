import { UsageError } from "../../../core/errors.js";
import { isFastMcp } from "./bindings.js";
import {
  cannotResolve,
  declaredRange,
  hasPackage,
  isPackageBelow,
  readManifest,
} from "./project.js";
import { type SdkMajor, sdkMajorOf, sdkPackages } from "./source.js";
import type { Style } from "./style.js";

/** How a server takes a tool: by `registerTool`, by fastmcp's `addTool`, or in its own handlers. */
export type Framework = "register" | "fastmcp" | "handlers";

/** What a tool's file has to look like in this project. */
export interface Dialect {
  framework: Framework;
  sdk: SdkMajor;
  /** The module that the project makes its server with. */
  module: string;
  /** The statement that imports `z`. Without one, schemas are written as JSON Schema. */
  zodImport: string | undefined;
  /** Whether that zod has `toJSONSchema`. */
  zod4: boolean;
  /** Whether the project lacks the zod that the file imports. */
  needsZod: boolean;
  /** Whether the project's compiler knows `console` and Node's modules. */
  hasNodeTypes: boolean;
  /** Older releases of fastmcp refuse these. */
  takesAnnotations: boolean;
  takesStructuredContent: boolean;
  style: Style;
}

export function dialectOf(
  root: string,
  { framework, module, style }: Pick<Dialect, "framework" | "module" | "style">,
  ownZodImport: string | undefined,
): Dialect {
  const manifest = readManifest(root);
  const isOnV2 = module === "mcp-handler" && !isPackageBelow(root, module, 2, 0);
  const sdk = sdkMajorOf(module) ?? (isOnV2 ? 2 : 1);
  if (framework === "register" && sdk === 1 && isPackageBelow(root, sdkPackages[1], 1, 13)) {
    throw new UsageError(
      `The new tool needs registerTool, and this project's ${sdkPackages[1]} is too old for it. Update that package to 1.13 or later, and try again.`,
    );
  }

  const hasZod = Boolean(ownZodImport ?? declaredRange(manifest, "zod"));
  const zodIsAtLeast = (minor: number) =>
    hasZod && !isPackageBelow(root, "zod", 4, minor) && !ownZodImport?.includes("zod/v3");
  // Since 1.21, SDK v1 exports a JSON Schema validator, though McpServer takes only zod.
  const sdkValidates = framework === "handlers" && !isPackageBelow(root, sdkPackages[1], 1, 21);
  const usesZod = sdk === 2 ? zodIsAtLeast(2) : zodIsAtLeast(0) || !sdkValidates;
  if (usesZod && !hasZod && cannotResolve(root, "zod")) {
    throw new UsageError(
      "The new tool imports zod, which this project cannot resolve, so the server would not start. Add zod to its dependencies, and try again.",
    );
  }
  const fastMcpIsOlder = (major: number, minor: number) =>
    isFastMcp(module) && isPackageBelow(root, module, major, minor);
  return {
    framework,
    sdk,
    module,
    zodImport: usesZod ? (ownZodImport ?? 'import { z } from "zod"') : undefined,
    zod4: zodIsAtLeast(0),
    needsZod: usesZod && !hasZod,
    hasNodeTypes: hasPackage(root, "@types/node"),
    takesAnnotations: !fastMcpIsOlder(1, 27),
    takesStructuredContent: !fastMcpIsOlder(4, 3),
    style,
  };
}
