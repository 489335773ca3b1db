import type { Config } from "./config.js";
import { Vault } from "./vault.js";

export interface Services {
  vault: Vault;
}

export async function createServices({ NOTES_DIR }: Config): Promise<Services> {
  return { vault: await Vault.open(NOTES_DIR) };
}
