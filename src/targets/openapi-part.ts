import type { ApiSpec, ApiTool } from "../core/api-spec.js";
import type { ApiFile } from "../openapi/destination.js";
import type { Project } from "../project/project.js";

/** What `import-openapi` needs of a language. */
export interface OpenApiPart {
  apiPath(apiName: string): string;
  readApiFile(project: Project, apiName: string): ApiFile | undefined;
  hasItem(project: Project, name: string): boolean;
  /** Whether a new tool may not have this name. */
  isTaken(project: Project, name: string, servers: string[]): boolean;
  /** What the author must add to their API file before this tool can compile, if anything. */
  lackingFor(project: Project, api: ApiSpec, tool: ApiTool): string | undefined;
  /** Adds these members of `api`, such as `signIn`, to its file, which an earlier import wrote. */
  extendApiFile(project: Project, api: ApiSpec, members: string[]): Promise<void>;
  addApiTools(project: Project, api: ApiSpec, tools: ApiTool[]): Promise<void>;
}
