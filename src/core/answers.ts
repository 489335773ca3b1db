import { oneOf, UsageError } from "./errors.js";

export const languages = ["typescript", "go"] as const;
const platforms = ["node", "workers"] as const;
export const transportChoices = ["stdio", "http", "both"] as const;
export const storeChoices = ["sqlite", "memory", "redis", "postgres"] as const;
export const authChoices = ["token", "oauth", "login", "custom", "none"] as const;
export const packageManagers = ["npm", "pnpm", "yarn", "bun"] as const;

export type Language = (typeof languages)[number];
export type Transport = "stdio" | "http";
export type StoreName = (typeof storeChoices)[number];
export type PackageManager = (typeof packageManagers)[number];

/** All that decides which files a project gets. It is committed, so it holds no secret. */
export interface Answers {
  /**
   * Random, from creation: it names the default SQLite file. A project of version 0.1.0 has none,
   * and must get none, or it would lose its file.
   */
  id?: string;
  /** Absent means TypeScript. */
  language?: Language;
  /** Absent means Node. */
  platform?: (typeof platforms)[number];
  /** The import path of a Go project, if one was given. */
  module?: string;
  packageName: string;
  /** The name that clients see. */
  serverName: string;
  description: string;
  transport: (typeof transportChoices)[number];
  store: StoreName;
  /** Whether Redis or PostgreSQL is the one that `.env` names, so that compose.yaml bundles none. */
  ownDatabase?: boolean;
  /** Has no effect without HTTP. */
  auth: (typeof authChoices)[number];
  packageManager: PackageManager;
  /** `NAMESPACE/NAME` in the MCP Registry. */
  registryName?: string;
  /** Whether tools were imported from an OpenAPI document. */
  openapi?: boolean;
  /** The names given to `--with`, sorted. Absent if there are none. */
  features?: string[];
}

export const defaultAnswers = { transport: "both", store: "sqlite", auth: "token" } as const;

export const transportsOf = ({ transport }: Pick<Answers, "transport">): Transport[] =>
  transport === "both" ? ["stdio", "http"] : [transport];

/** The file of this machine's secrets and settings. */
export const envFileOf = ({ platform }: Pick<Answers, "platform">): string =>
  platform === "workers" ? ".dev.vars" : ".env";

/** Whether the store is a server, which must be running and named in `.env`. */
export const hasDatabase = ({ store }: Pick<Answers, "store">): boolean =>
  store === "redis" || store === "postgres";

/** The flags that creation and `upgrade` share, as typed. */
export interface AnswerFlags {
  language?: string;
  platform?: string;
  module?: string;
  transport?: string;
  store?: string;
  storeUrl?: string;
  auth?: string;
  pm?: string;
  description?: string;
  registryName?: string;
}

const storeUrlForms: Record<StoreName, RegExp> = {
  sqlite: /^sqlite:.+$/,
  memory: /^memory:$/,
  redis: /^rediss?:\/\/\S+$/,
  postgres: /^postgres(ql)?:\/\/\S+$/,
};

export const isUrlOf = (store: StoreName, url = ""): boolean => storeUrlForms[store].test(url);

// The messages leave the URL out: it may hold a password.
function storeOf(url: string, chosen?: StoreName): StoreName {
  const store = storeChoices.find((name) => isUrlOf(name, url));
  if (!store || !URL.canParse(url)) {
    throw new UsageError(
      "--store-url must be memory:, sqlite:PATH, redis://HOST or postgres://HOST/DATABASE, with special characters in a password percent-encoded.",
    );
  }
  if (chosen && chosen !== store) {
    throw new UsageError(`--store-url names a ${store} store, but --store says ${chosen}.`);
  }
  return store;
}

function checkRegistryName(name: string): string {
  if (name.length <= 200 && /^[a-zA-Z0-9.-]+\/[a-zA-Z0-9._-]+$/.test(name)) return name;
  throw new UsageError(
    `--registry-name cannot be "${name}". Use NAMESPACE/NAME, as in io.github.USER/notes.`,
  );
}

function checkModule(path: string): string {
  const isElement = (part: string) => /^\w([\w.~-]*[\w-])?$/.test(part);
  if (path.length <= 200 && path.split("/").every(isElement)) return path;
  throw new UsageError(`--module cannot be "${path}". Give a path such as github.com/USER/notes.`);
}

/** The answers that flags give, checked. What they leave open is absent. */
export function answersFrom(flags: AnswerFlags): Partial<Answers> {
  const { transport, store, storeUrl, auth, pm, description, registryName } = flags;
  const answers: Partial<Answers> = {};
  if (flags.language !== undefined)
    answers.language = oneOf("--language", flags.language, languages);
  if (flags.platform !== undefined && oneOf("--platform", flags.platform, platforms) !== "node") {
    // A Worker has one transport and one store, so nobody is asked for them.
    Object.assign(answers, { platform: "workers", transport: "http" });
    if (storeUrl === undefined) answers.store = "sqlite";
  }
  if (flags.module !== undefined) answers.module = checkModule(flags.module);
  if (transport !== undefined)
    answers.transport = oneOf("--transport", transport, transportChoices);
  if (store !== undefined) answers.store = oneOf("--store", store, storeChoices);
  if (storeUrl !== undefined) answers.store = storeOf(storeUrl, answers.store);
  if (auth !== undefined) answers.auth = oneOf("--auth", auth, authChoices);
  if (pm !== undefined) answers.packageManager = oneOf("--pm", pm, packageManagers);
  if (description?.trim()) answers.description = checkDescription(description);
  if (registryName !== undefined) answers.registryName = checkRegistryName(registryName);
  return answers;
}

export const hasFeature = ({ features }: Pick<Answers, "features">, name: string): boolean =>
  features?.includes(name) ?? false;

/** The values of `--with` and `--without`, as typed. Each may hold several names, with commas. */
export interface FeatureFlags {
  with?: string[];
  without?: string[];
}

export const featureNames = (values: string[] = []): string[] =>
  values.flatMap((value) => value.split(",")).flatMap((name) => name.trim().toLowerCase() || []);

/** The answer `features` once the flags are applied to it. The target says which names exist. */
export function changeFeatures(before: string[] = [], flags: FeatureFlags): string[] | undefined {
  const [added, dropped] = [featureNames(flags.with), featureNames(flags.without)];
  const both = added.find((name) => dropped.includes(name));
  if (both) throw new UsageError(`${both} is named by both --with and --without. Choose one.`);
  const names = [...new Set([...before, ...added])].filter((name) => !dropped.includes(name));
  return names.length > 0 ? names.sort() : undefined;
}

/** Clients cut descriptions at 2 KB, and the runtime adds a few sentences to a tool's. */
export const maxDescriptionBytes = 1500;

export function checkDescription(text: string): string {
  if (Buffer.byteLength(text) <= maxDescriptionBytes) return text.trim();
  throw new UsageError(`--description is over ${maxDescriptionBytes} bytes. Shorten it.`);
}
