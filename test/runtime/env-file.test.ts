// A .env as people save and type it is read as they meant it, or refused with the cause.
import { parse } from "dotenv";
import { expect, it, onTestFinished, vi } from "vitest";
import { z } from "zod";
import { parseDotenv, withSetting } from "../../src/core/dotenv.js";
import { mistakeIn } from "../../templates/typescript/project/src/runtime/hosts/env-mistakes.js";
import { identityOf } from "../../templates/typescript/project/src/runtime/hosts/node/identity.js";

const appended = `MCP_AUTH=none\n${Buffer.from("MCP_AUTH=token\r\n", "utf16le")}`;

it.each([
  [appended, "UTF-16"],
  ["A=1\r\nset MCP_AUTH=token", "line 2 would be skipped"],
  ['$env:MCP_AUTH = "token"', "line 1 would be skipped"],
  ["MCP_AUTH＝token", "line 1 would be skipped"],
  ["MCP_AUTH=none\nmcp_auth=token", "two values"],
  [String.raw`NOTES="C:\notes"`, "single quotes"],
  [String.raw`NOTES_DIR="data\reports"`, "single quotes"],
  ["PASSWORD=pa#ss", "cut the value of PASSWORD"],
  ["CHANNEL=#general", "cut the value of CHANNEL"],
])("refuses %j", (text, cause) => {
  expect(mistakeIn(text, parse(text))).toContain(cause);
});

it.each([
  String.raw`NOTES_DIR=C:\notes`,
  String.raw`NOTES_DIR='C:\notes'`,
  String.raw`KEY="first\nsecond"`,
  'KEY="BEGIN\r\nab+/c=="\r\nB="x\nc=d#e"',
  "A='pa#ss' #why\nB=1 #why\nC= # none\n# set D=1\n; E=1\nREM F=1\nG: a=b",
])("accepts %j", (text) => {
  expect(mistakeIn(text, parse(text))).toBeUndefined();
});

it("is read and changed by the CLI in any letter case, as the server reads it", () => {
  expect(parseDotenv("mcp_auth=none").MCP_AUTH).toBe("none");
  expect(parse(withSetting("mcp_auth=none\n", "MCP_AUTH", "token"))).toEqual({ MCP_AUTH: "token" });
  expect(() => parseDotenv(appended)).toThrow("UTF-16");
});

it.each([
  ["NOTES_DIR", z.string(), 2],
  ["VAULT", z.string().meta({ path: "directory" }), 2],
  ["TEAM", z.string(), 1],
])("tells by the working folder whether %s=notes is one configuration", (name, field, count) => {
  const cwd = vi.spyOn(process, "cwd");
  onTestFinished(() => void (cwd.mockRestore(), vi.unstubAllEnvs()));
  vi.stubEnv(name, "notes");
  const launch = { transport: "stdio", storeUrl: "sqlite:", settings: z.object({ [name]: field }) };
  const configurations = ["/a", "/b", "/a"].map((folder) => {
    cwd.mockReturnValue(folder);
    return identityOf(launch).configuration;
  });
  expect(new Set(configurations).size).toBe(count);
});
