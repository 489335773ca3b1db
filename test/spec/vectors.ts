import { readdirSync, readFileSync } from "node:fs";

const folder = new URL("../../spec/vectors/", import.meta.url);

export const vectorFiles = readdirSync(folder).map((file) => file.replace(/\.json$/, ""));

export const vectors = (name) => JSON.parse(readFileSync(new URL(`${name}.json`, folder), "utf8"));
