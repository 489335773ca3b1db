import type { Answers } from "../../../core/answers.js";

/** An optional part of a project. Each has a file in this folder and a line in index.ts. */
export interface Feature {
  name: string;
  /** For a feature that another answer implies, such as an auth. Without this, `--with` selects it. */
  selectedBy?(answers: Answers): boolean;
  /** Its folders or files in the project template, such as "src/runtime/login/". */
  paths: string[];
  /** Names only: the versions are those in the generator's package.json. */
  dependencies?: string[];
  devDependencies?: string[];
  /** Its lines in .env.example. */
  envExample?: string;
  /** What src/runtime/features.ts lists, such as `{ name: "login", from: "./login/index.js" }`. */
  runtimeExport?: { name: string; from: string };
}
