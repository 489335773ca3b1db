import type { Feature } from "./hosts/feature.js";

/** The optional parts that this project has. `mcp-gen upgrade --with` and `--without` change them. */
export const features: Feature[] = [];
