import { fileURLToPath } from "node:url";

export const repository = fileURLToPath(new URL("..", import.meta.url));

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
