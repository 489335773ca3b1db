import type { z } from "zod";
import type { Config, Services } from "../api/context.js";
import type { Definitions, EngineParts } from "../engine/create-engine.js";
import { createProtocol, type Protocol } from "../mcp/protocol.js";
import type { Feature } from "./feature.js";

/** The author's code, as ../project.ts gives it to a host. */
export interface Project {
  definitions: Definitions;
  features: Feature[];
  settings: z.ZodType<Config>;
  /** The settings that bare command-line arguments fill, in order. */
  positionals: readonly string[];
  createServices(config: Config, bindings: unknown): Promise<Services>;
}

/** Builds the server from the author's definitions and features, and what a host has opened. */
export function protocolOf(
  { definitions, features }: Pick<Project, "definitions" | "features">,
  parts: Omit<EngineParts, keyof Definitions | "questionOf">,
): Protocol {
  const defined = features.reduce(
    (soFar, feature) => feature.define?.(soFar) ?? soFar,
    definitions,
  );
  const protocol = createProtocol({ ...defined, ...parts });
  for (const feature of features) feature.attach?.(protocol);
  return protocol;
}
