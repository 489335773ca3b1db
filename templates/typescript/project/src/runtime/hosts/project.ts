import type { z } from "zod";
import type { Config, Services } from "../api/context.js";
import type { Definitions } from "../engine/create-engine.js";

/** The author's code, as ../project.ts gives it to a host. */
export interface Project {
  definitions: Definitions;
  settings: z.ZodType<Config>;
  createServices(config: Config): Promise<Services>;
}
