import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { languageOfLaunch } from "../../src/check/language.js";
import { scratch } from "../support/cli.js";
import { overHttp } from "./support.js";

test.each([
  ["npx -y notes", "typescript"],
  ["node server.js data.py", "typescript"],
  ["/opt/venv/bin/python3.12 -m notes", "python"],
  ["env LOG=1 uv run server.py", "python"],
  ["go run ./cmd/server", "go"],
  ["dotnet.exe notes.dll", "csharp"],
  ["java -jar notes.jar", "other"],
  ["./absent python", undefined],
])("%s is %s", async (command, language) => {
  expect(await languageOfLaunch({ command: command.split(" "), cwd: scratch() })).toBe(language);
});

test.each([
  ["#!/usr/bin/env -S node --no-warnings\n", "typescript"],
  ["#!/opt/venv/bin/python\r\n", "python"],
  ["#!/bin/sh\n", undefined],
  ["\x7fELF\ndep\tgithub.com/modelcontextprotocol/go-sdk\tv1.8.0", "go"],
  ["\x7fELF\ndep\tgithub.com/spf13/cobra\tv1.8.0", undefined],
])("a program that holds %j is %s", async (content, language) => {
  const cwd = scratch();
  writeFileSync(join(cwd, "notes"), content);
  expect(await languageOfLaunch({ command: ["./notes"], cwd })).toBe(language);
});

test.each([
  [{ server: "uvicorn" }, ["python"]],
  [{ server: "nginx", "x-powered-by": "Express" }, ["typescript"]],
  [{ server: "nginx" }, ["typescript", "python", "go", "csharp"]],
])("a server that sends %j gets advice for %j", async (headers, languages) => {
  const { findings } = await overHttp({ checksOrigin: false, headers: () => headers });
  expect(Object.keys(findings[0].sdks)).toEqual(languages);
});
