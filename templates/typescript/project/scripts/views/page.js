// Builds one view into a single HTML text, since a host loads nothing else from the server.
import { existsSync, readFileSync } from "node:fs";
import { extname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { fromRoot } from "./paths.js";
import { bundleScript } from "./script.js";

const MIME_TYPES = {
  ".avif": "image/avif",
  ".gif": "image/gif",
  ".ico": "image/x-icon",
  ".jpeg": "image/jpeg",
  ".jpg": "image/jpeg",
  ".otf": "font/otf",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".ttf": "font/ttf",
  ".webp": "image/webp",
  ".woff": "font/woff",
  ".woff2": "font/woff2",
};

const TAG = /<!--[^]*?-->|<script\b[^>]*>[^]*?<\/script>|<(?:link|img)\b[^>]*>/gi;
const ADDRESS = /\s(?:src|href)\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)/i;

const STRING = String.raw`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'`;
const CSS_URL = String.raw`url\(\s*(?:${STRING}|[^)]*)\s*\)`;
// Comments and strings are matched too, so that nothing inside them is taken for a reference.
const CSS_TOKEN = new RegExp(
  String.raw`/\*[^]*?\*/|@import\s*(${CSS_URL}|${STRING})([^;]*);|(${CSS_URL})|${STRING}`,
  "gi",
);

/** Every file that goes into the page is added to `files`. */
export async function buildPage(folder, files) {
  const path = join(folder, "index.html");
  const html = readText(path, files);
  const parts = [];
  for (const [tag] of html.matchAll(TAG)) parts.push(await inlineTag(tag, path, files));
  return html.replace(TAG, () => parts.shift());
}

async function inlineTag(tag, page, files) {
  if (tag.startsWith("<!--")) return "";
  const [attribute, address] = ADDRESS.exec(tag.slice(0, tag.indexOf(">"))) ?? [];
  const path = localPath(address, page);
  if (!path) return tag;
  if (/^<script/i.test(tag)) {
    const { code, stylesheets } = await bundleScript(track(path, files), files, dataUrl);
    // Inside a script element, these would end it or change how the rest is parsed.
    const safe = code.replace(/<(?=\/script|!--)/gi, "\\x3C");
    const styles = stylesheets.map((each) => styleElement(each, files));
    return `${styles.join("")}<script type="module">${safe}</script>`;
  }
  if (extname(path) === ".css") return styleElement(path, files);
  const name = attribute.slice(0, -address.length);
  return tag.replace(attribute, () => `${name}"${embedded(path, files)}"`);
}

function styleElement(path, files) {
  return `<style>${inlineCss(path, files, []).replace(/<(?=\/style)/gi, "\\3C ")}</style>`;
}

function inlineCss(path, files, importers) {
  if (importers.includes(path)) return "";
  return readText(path, files).replace(CSS_TOKEN, (text, imported, conditions, linked) => {
    if (text.startsWith("/*")) return "";
    const address = (imported ?? linked)?.replace(/^url\(([^]*)\)$/i, "$1");
    const target = localPath(address, path);
    if (!target) return text;
    if (linked) return `url("${embedded(target, files)}")`;
    if (conditions.trim()) {
      throw new Error(
        `${fromRoot(path)} has an @import with "${conditions.trim()}". Put that inside ${fromRoot(target)}, as an @media, @supports or @layer block.`,
      );
    }
    return inlineCss(target, files, [...importers, path]);
  });
}

/** The file that an address in the file `from` names. Undefined if it names no local file. */
function localPath(quoted = "", from) {
  const address = quoted.trim().replace(/^(["'])([^]*)\1$/, "$2");
  if (/^([a-z][a-z\d+.-]*:|\/\/|#|$)/i.test(address)) return undefined;
  return fileURLToPath(new URL(address, pathToFileURL(from)));
}

/** A page has no address of its own, so a reference that is left in it would load nothing. */
function embedded(path, files) {
  const url = dataUrl(track(path, files));
  if (url) return url;
  const known = Object.keys(MIME_TYPES).join(" ");
  throw new Error(`A view cannot hold ${fromRoot(path)}. Its images and fonts can be: ${known}`);
}

/** Undefined if the file is no image or font. */
function dataUrl(path) {
  const type = MIME_TYPES[extname(path).toLowerCase()];
  return type && `data:${type};base64,${readFileSync(path, "base64")}`;
}

function readText(path, files) {
  return new TextDecoder().decode(readFileSync(track(path, files)));
}

function track(path, files) {
  files.add(path);
  if (!existsSync(path)) throw new Error(`A view needs ${fromRoot(path)}, which does not exist.`);
  return path;
}
