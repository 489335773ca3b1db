import type { Definitions } from "../engine/create-engine.js";
import type { Protocol } from "../mcp/protocol.js";

/**
 * An optional part of the runtime, in a folder of its own. ../features.ts lists the project's.
 * With HTTP, web/routes.ts adds a field for new kinds of auth.
 */
export interface Feature {
  /** Changes what the author has defined, before it is checked. */
  define?(definitions: Definitions): Definitions;
  /**
   * Runs once, before the first request. It may add or wrap methods and capabilities, and add to
   * `engine.additions`.
   */
  attach?(protocol: Protocol): void;
}
