// Draws the README's picture from the output of a real run, made in an empty folder:
//   create-mcp-server my-server --yes 2>&1 | node CLONE/scripts/draw-first-run.js
import { writeFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { stripVTControlCharacters } from "node:util";

const COMMAND = "$ create-mcp-server my-server --yes";
const COLOURS = { $: "#79c0ff", "✔": "#56d364" };
const MARGIN = 20;
const LINE_HEIGHT = 20;
const CHARACTER_WIDTH = 8.5;

const output = stripVTControlCharacters(await text(process.stdin)).trimEnd();
if (!output.includes("Next:")) throw new Error(`The run did not finish:\n${output}`);

// A terminal overwrites the lines of steps in progress. The directory is particular to one machine.
const lines = [COMMAND, ...output.split("\n").filter((line) => !/^(…| +directory )/.test(line))];

function draw(line, index) {
  const escaped = line.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  const coloured = escaped.replace(
    /^[$✔]/,
    (mark) => `<tspan fill="${COLOURS[mark]}">${mark}</tspan>`,
  );
  const y = MARGIN + (index + 0.75) * LINE_HEIGHT;
  return line && `<text x="${MARGIN}" y="${y}" xml:space="preserve">${coloured}</text>\n`;
}

const width = 2 * MARGIN + Math.max(...lines.map((line) => line.length)) * CHARACTER_WIDTH;
const height = 2 * MARGIN + lines.length * LINE_HEIGHT;
writeFileSync(
  new URL("../docs/first-run.svg", import.meta.url),
  `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" fill="#e6edf3" font-family="ui-monospace, Menlo, Consolas, monospace" font-size="14">
<rect width="100%" height="100%" rx="8" fill="#161b22"/>
${lines.map(draw).join("")}</svg>
`,
);
