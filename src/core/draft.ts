import { UsageError } from "./errors.js";
import { type Change, changeFile } from "./plan.js";

/** Edits to a folder's text files, held in memory until they become a plan. */
export class Draft {
  readonly #load: (path: string) => string | undefined;
  readonly #files = new Map<string, { before?: string; text?: string; mode?: number }>();

  constructor(load: (path: string) => string | undefined = () => undefined) {
    this.#load = load;
  }

  #file(path: string) {
    if (!this.#files.has(path)) {
      const before = this.#load(path);
      this.#files.set(path, { before, text: before });
    }
    return this.#files.get(path)!;
  }

  read(path: string): string | undefined {
    return this.#file(path).text;
  }

  /** A `mode` sets the permissions, also of a file that exists. */
  write(path: string, text: string, mode?: number): void {
    const file = this.#file(path);
    file.text = text;
    file.mode ??= mode;
  }

  create(path: string, text: string, mode?: number): void {
    if (this.read(path) !== undefined) {
      throw new UsageError(`${path} already exists. Choose another name, or remove it first.`);
    }
    this.write(path, text, mode);
  }

  delete(path: string): void {
    this.#file(path).text = undefined;
  }

  changes(): Change[] {
    return [...this.#files].flatMap(([path, { before, text, mode }]) =>
      changeFile(path, before, text, mode),
    );
  }
}
