import { join } from "node:path";
import fc from "fast-check";
import { parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml, stringify as toToml } from "smol-toml";
import { describe, expect, test } from "vitest";
import { clients } from "../../src/clients/clients.js";
import { editConfig } from "../../src/clients/edit.js";

const stdio = { command: "node", args: ["build/index.js", "stdio"] };
const http = { url: "http://127.0.0.1:3000/mcp" };
const edit = (client, text, entry = stdio) => editConfig(clients[client], text, "notes", entry);
const lines = (...each) => each.join("\n") + "\n";

/** Whether `after` is `before` with text inserted, and none removed. */
function onlyAdds(before, after) {
  let at = 0;
  for (const unit of after.split("")) if (unit === before[at]) at++;
  return at === before.length;
}

describe("JSON", () => {
  test.each(["", " \n", "{}", "\uFEFF", "// mine", '{"servers":{}}', '{"inputs":[],}'])(
    "%j takes a first entry",
    (text) => {
      const { status, text: after } = edit("vscode", text);
      const errors = [];
      const parsed = parseJsonc(after.replace("\uFEFF", ""), errors, { allowTrailingComma: true });
      expect([status, errors, parsed.servers]).toEqual(["added", [], { notes: stdio }]);
      expect(onlyAdds(text.trim(), after)).toBe(true);
    },
  );

  test("a neighbour keeps its layout and its comment", () => {
    const before = lines("{", '\t"servers": {', '\t\t"a": {"url":"x"} // theirs', "\t}", "}");
    expect(edit("vscode", before, http).text).toBe(
      lines(
        "{",
        '\t"servers": {',
        '\t\t"a": {"url":"x"}, // theirs',
        '\t\t"notes": {',
        '\t\t\t"url": "http://127.0.0.1:3000/mcp"',
        "\t\t}",
        "\t}",
        "}",
      ),
    );
  });

  test("a BOM and CRLF stay, except a BOM that the client cannot read", () => {
    const before = '\uFEFF{\r\n  "theme": "dark"\r\n}\r\n';
    const plain = edit("cursor", lines("{", '  "theme": "dark"', "}")).text;
    expect(edit("cursor", before).text).toBe("\uFEFF" + plain.replaceAll("\n", "\r\n"));
    expect(edit("gemini", before).text).toBe(plain.replaceAll("\n", "\r\n"));
  });

  test("warns of what the client will refuse, by line", () => {
    const text = lines("{", "  // mine", '  "a": 1,', "}");
    expect(edit("vscode", text).warnings).toEqual([]);
    expect(edit("claude-code", text).warnings).toEqual([
      "Claude Code cannot read a file with comments, as on line 2.",
      "Claude Code cannot read a file with trailing commas, as on line 4.",
    ]);
  });

  test("an update keeps the user's settings and comments in our entry", () => {
    const before = `{"servers":{"notes":{ // $& slow\n"command":"/gone/node","args":["build/index.js","stdio"],"timeout":5,"env":{"A":"1"}}}}`;
    const { status, text } = edit("vscode", before);
    expect(status).toBe("updated");
    expect(text).toContain("// $& slow\n");
    expect(parseJsonc(text).servers.notes).toEqual({ ...stdio, timeout: 5, env: { A: "1" } });
    expect(edit("vscode", text)).toMatchObject({ status: "unchanged", text });
  });

  test("of two equal keys it edits the one that clients read", () => {
    const { text } = edit("cursor", '{"mcpServers":{"a":{}},"mcpServers":{"b":{}}}');
    expect(JSON.parse(text).mcpServers).toEqual({ b: {}, notes: stdio });
  });

  test.each([
    ['{\n"mcpServers": {"a": {}\n}', "line 3 is not JSON (close brace expected)"],
    ["[]", "its top level is not an object"],
    ['{"mcpServers": null}', '"mcpServers" is not an object'],
    ['{"mcpServers": {"notes": 1}}', 'the entry "notes" is not an object'],
  ])("refuses %j", (text, message) => {
    expect(() => edit("cursor", text)).toThrow(message);
  });

  test("any file only gains our entry", () => {
    const table = fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 }), { maxKeys: 3 });
    const indent = fc.constantFrom("", "\t", "  ", "    ");
    fc.assert(
      fc.property(table, table, indent, fc.string({ unit: "binary" }), (top, others, gap, arg) => {
        const before = JSON.stringify({ ...top, mcpServers: others }, null, gap);
        const entry = { command: "node", args: [arg] };
        const { text } = edit("cursor", before, entry);
        const expected = JSON.parse(before);
        expected.mcpServers.notes = entry;
        expect(JSON.parse(text)).toEqual(expected);
        expect(onlyAdds(before, text)).toBe(true);
      }),
      { seed: 1 },
    );
  });
});

describe("TOML", () => {
  const others = lines(
    "# mine",
    'hint = """',
    "[mcp_servers.notes]",
    '"""',
    "grid = [",
    '  ["a"], # ]',
    "]",
    "big = 9007199254740993",
    "day = 2026-01-02",
    "",
  );

  test("adds a table at the end", () => {
    expect(edit("codex", others + "x = 1", http).text).toBe(
      others + lines("x = 1", "", "[mcp_servers.notes]", 'url = "http://127.0.0.1:3000/mcp"'),
    );
  });

  test("a change of transport removes our sub-tables, and no comment", () => {
    const before = lines(
      '[ mcp_servers."notes" ] # ours',
      'command = "node"',
      "tool_timeout_sec = 90 # slow",
      "",
      "# theirs",
      "[mcp_servers.notes-2]",
      "url = 'x'",
      "",
      "[mcp_servers.notes.env]",
      'A = "1"',
    );
    const { text, warnings } = edit("codex", others + before, http);
    expect(text).toBe(
      others +
        lines(
          "[mcp_servers.notes]",
          "tool_timeout_sec = 90",
          'url = "http://127.0.0.1:3000/mcp"',
          "# ours",
          "# slow",
          "",
          "# theirs",
          "[mcp_servers.notes-2]",
          "url = 'x'",
          "",
        ),
    );
    expect(warnings).toEqual(["These settings were for the old address, and are gone: env."]);
    expect(edit("codex", text, http).status).toBe("unchanged");
  });

  test("a BOM and CRLF stay", () => {
    const saved = (text) => "\uFEFF" + text.replaceAll("\n", "\r\n");
    const added = edit("codex", others).text;
    expect(edit("codex", saved(others)).text).toBe(saved(added));
    expect(edit("codex", saved(added), http).text).toBe(saved(edit("codex", added, http).text));
  });

  test.each([
    ['a = 1\nkey = "secret', /^line 2 is not TOML \([^"]+\)$/],
    ["mcp_servers = { a = { url = 'x' } }", /inline tables/],
    ["[mcp_servers]\nnotes = { url = 'x' }", /inline tables/],
  ])("refuses %j", (text, message) => {
    expect(() => edit("codex", text)).toThrow(message);
  });

  test("any path comes back as it went in", () => {
    const text = fc.string({ unit: "grapheme" });
    fc.assert(
      fc.property(text, fc.string(), (path, theirs) => {
        const before = toToml({ mcp_servers: { notes: http, other: { url: theirs } } });
        const entry = { command: `C:\\${path}`, args: [theirs] };
        expect(parseToml(edit("codex", before, entry).text)).toEqual({
          mcp_servers: { notes: entry, other: { url: theirs } },
        });
      }),
      { seed: 1 },
    );
  });
});

test.each([
  [{ url: "https://a.example/mcp", headers: { Authorization: "Bearer ${A_TOKEN}" } }, false],
  [{ url: "https://a.example/mcp", bearer_token_env_var: "A_TOKEN" }, false],
  [{ url: "https://a.example/mcp", headers: { "X-A": "abc" } }, true],
  [{ url: "https://a.example/mcp?api_key=abc" }, true],
  [{ command: "a", env: { GH_PAT: "abc" } }, true],
  [{ command: "a", args: ["postgres://me:abc@db/x"] }, true],
])("whether a file with %j may hold a secret", (other, holdsSecret) => {
  expect(edit("cursor", JSON.stringify({ mcpServers: { other } }))).toMatchObject({ holdsSecret });
});

test.each([
  ["claude-desktop", "darwin", [], "Library/Application Support/Claude/claude_desktop_config.json"],
  ["claude-desktop", "win32", ["Other"], "AppData/Roaming/Claude/claude_desktop_config.json"],
  [
    "claude-desktop",
    "win32",
    ["Claude_x"],
    "AppData/Local/Packages/Claude_x/LocalCache/Roaming/Claude/claude_desktop_config.json",
  ],
  ["vscode", "linux", [], ".config/Code/User/mcp.json"],
  ["vscode", "win32", [], "AppData/Roaming/Code/User/mcp.json"],
])("the user file of %s on %s with packages %j", (client, platform, packages, path) => {
  const machine = { platform, home: "/home/me", env: {}, list: () => packages };
  expect(clients[client].userFile(machine)).toBe(join("/home/me", path));
});

test.each(
  [
    ["vscode", `{"a":${"[".repeat(100_000)}${"]".repeat(100_000)}}`, /200 levels/],
    ["cursor", '{"a":'.repeat(100_000), /200 levels/],
    ["codex", `${"a.".repeat(20_000)}a = 1`, /200 levels/],
    ["codex", `a = ${"[".repeat(100_000)}${"]".repeat(100_000)}`, /nested/],
    ["cursor", " ".repeat(33 * 2 ** 20), /larger than 32 MB/],
  ].map(([client, text, message]) => ({ client, text, message })),
)("a config of $client that is past a limit is refused (%#)", ({ client, text, message }) =>
  expect(() => edit(client, text)).toThrow(message),
);
