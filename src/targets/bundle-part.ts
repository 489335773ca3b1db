// What `mcp-gen bundle` needs of a language.
import type { Project } from "../project/project.js";

/** Something that whoever runs the server may give it, as an environment variable. */
export interface Setting {
  name: string;
  description?: string;
  type: "string" | "number" | "boolean";
  required?: boolean;
  secret: boolean;
  /** "directory" or "file", if a client should offer to pick one. */
  path?: string;
  choices?: unknown[];
  default?: string | number | boolean;
}

export interface About {
  name: string;
  version: string;
  title?: string;
  description?: string;
  websiteUrl?: string;
  author?: string;
  license?: string;
  settings: Setting[];
}

export interface BundledFile {
  bytes: Uint8Array;
  executable?: boolean;
}

export interface Contents {
  about: About;
  /** By path in the bundle, with forward slashes. */
  files: Map<string, BundledFile>;
  /** The files that the package ships, and the bundle must not: secrets and stored data. */
  leftOut: string[];
  /** The oldest Node that runs it, such as "22.13.0". */
  node: string;
  /** The packages in it that work only on this system. */
  native: string[];
}

export interface BundlePart {
  /** Reads a project that has been built. */
  contentsOf(project: Project): Promise<Contents>;
}
