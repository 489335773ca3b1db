// Builds one view into a single HTML text, since a host loads nothing else from the server.
import { existsSync, readFileSync } from "node:fs";
import { dirname, extname, join, resolve } from "node:path";
import { fromRoot } from "./paths.js";
import { bundleScript } from "./script.js";

const MIME_TYPES = {
  ".avif": "image/avif",
  ".gif": "image/gif",
  ".jpeg": "image/jpeg",
  ".jpg": "image/jpeg",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".webp": "image/webp",
  ".woff2": "font/woff2",
};

const TAG = /<!--[^]*?-->|<script\b[^>]*>[^]*?<\/script>|<(?:link|img)\b[^>]*>/gi;
const ADDRESS = /\s(?:src|href)\s*=\s*["']?([^"'\s>]+)["']?/i;
const CSS_REFERENCE =
  /\/\*[^]*?\*\/|@import\s+(?:url\()?["']([^"']+)["']\)?\s*;|url\(\s*["']?([^"')]+)["']?\s*\)/gi;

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
  if (!isLocal(address)) return tag;
  const path = resolve(dirname(page), address);
  if (/^<script/i.test(tag)) {
    const { code, stylesheets } = await bundleScript(track(path, files), files, dataUrl);
    // Inside a script element, these would end it or change how the rest is parsed.
    const safe = code.replace(/<(?=\/script|!--)/gi, "\\x3C");
    const styles = stylesheets.map((each) => styleElement(each, files));
    return `${styles.join("")}<script type="module">${safe}</script>`;
  }
  if (extname(path) === ".css") return styleElement(path, files);
  const url = dataUrl(track(path, files));
  return url ? tag.replace(attribute, () => attribute.replace(address, url)) : tag;
}

function styleElement(path, files) {
  return `<style>${inlineCss(path, files, []).replace(/<(?=\/style)/gi, "\\3C ")}</style>`;
}

function inlineCss(path, files, importers) {
  if (importers.includes(path)) return "";
  return readText(path, files).replace(CSS_REFERENCE, (text, imported, linked) => {
    if (text.startsWith("/*")) return "";
    if (!isLocal(imported ?? linked)) return text;
    const target = resolve(dirname(path), (imported ?? linked).replace(/[?#].*/, ""));
    if (imported) return inlineCss(target, files, [...importers, path]);
    const url = dataUrl(track(target, files));
    return url ? `url("${url}")` : text;
  });
}

function isLocal(address) {
  return address !== undefined && !/^([a-z][a-z\d+.-]*:|\/\/|#)/i.test(address);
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
