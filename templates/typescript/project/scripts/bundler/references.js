// Finds where a module names a file by its own place, as in `new URL("./a.csv", import.meta.url)`
// or `join(import.meta.dirname, "data", name)`, and works out the path as far as the text shows it.
import { dirname, join, resolve, sep } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

/** Stands for a part of a path that is known only at run time. */
const UNKNOWN = "__unknown__";

/** These change a value's type or spelling, and not the file that it names. */
const SAME_NODE = /^(TSAs|TSSatisfies|TSNonNull|Parenthesized)Expression$/;
const SAME_CALL = ["fileURLToPath", "pathToFileURL", "normalize", "String", "decodeURIComponent"];

/** The name of the function or class that a node calls, without what it is a member of. */
export function calleeOf(node) {
  return node?.callee?.property?.name ?? node?.callee?.name;
}

/** "url", "dirname" or "filename", if the node asks for that of its own module. */
function anchorOf(node, scope) {
  if (node.type === "Identifier" && !(node.name in scope)) {
    return /^__(dirname|filename)$/.exec(node.name)?.[1];
  }
  const isMeta = node.object?.type === "MetaProperty" && node.object.meta.name === "import";
  return isMeta ? /^(url|dirname|filename)$/.exec(node.property.name)?.[0] : undefined;
}

/** The text of an expression, with UNKNOWN for what is not written out. */
export function textOf(node, scope = {}) {
  if (typeof node.value === "string") return node.value;
  if (SAME_NODE.test(node.type)) return textOf(node.expression, scope);
  if (node.operator === "+" && node.left) {
    return textOf(node.left, scope) + textOf(node.right, scope);
  }
  if (node.type === "TemplateLiteral") {
    const values = node.expressions.map((each) => textOf(each, scope));
    return node.quasis.map(({ value }, index) => value.cooked + (values[index] ?? "")).join("");
  }
  return (node.type === "Identifier" && scope[node.name]?.text) || UNKNOWN;
}

/** The path that an expression gives, if it starts from the place of the module `id`. */
function pathOf(node, scope, id) {
  if (!node) return undefined;
  const inner = (each) => pathOf(each, scope, id);
  const anchor = anchorOf(node, scope);
  if (anchor) return anchor === "dirname" ? dirname(id) : id;
  if (node.type === "Identifier") return scope[node.name]?.path;
  if (SAME_NODE.test(node.type)) return inner(node.expression);
  if (node.type === "MemberExpression") {
    return /^(href|pathname)$/.test(node.property.name) ? inner(node.object) : undefined;
  }
  if (node.operator === "+" && inner(node.left)) {
    return join(inner(node.left) + textOf(node.right, scope));
  }
  if (node.type === "TemplateLiteral" && node.quasis[0].value.cooked === "") {
    const [first, ...expressions] = node.expressions;
    const rest = { ...node, expressions, quasis: node.quasis.slice(1) };
    return inner(first) && join(inner(first) + textOf(rest, scope));
  }

  const name = calleeOf(node);
  const [first, ...others] = node.arguments ?? [];
  if (name === "URL" && inner(others[0])) {
    const url = URL.parse(textOf(first, scope), pathToFileURL(inner(others[0])));
    return url?.protocol === "file:" ? fileURLToPath(url) : undefined;
  }
  const base = inner(name === "toString" ? node.callee.object : first);
  if (!base) return undefined;
  if (name === "URL" || name === "toString" || SAME_CALL.includes(name)) return base;
  if (name === "dirname") return dirname(base);
  const parts = others.map((each) => textOf(each, scope));
  if (name === "join") return join(base, ...parts);
  return name === "resolve" && parts[0] ? resolve(base, ...parts) : undefined;
}

function childrenOf(node) {
  // In `a.name` and `{ name: 1 }`, the name is no variable.
  const isCode = ([key]) => node.computed || !/^(property|key|id|params|local|exported)$/.test(key);
  return Object.entries(node)
    .filter(isCode)
    .flatMap(([, value]) => value)
    .filter((value) => typeof value?.type === "string");
}

/** The variables that a node's children see, each with the path or text that it holds. */
function scopeOf(node, outer, id) {
  const scope = Object.create(outer);
  for (const param of node.params ?? []) scope[param.name ?? param.left?.name] = {};
  for (const statement of Array.isArray(node.body) ? node.body : []) {
    for (const { local } of statement.specifiers ?? []) scope[local.name] ??= {};
    const { kind, declarations = [] } = statement.declaration ?? statement;
    for (const { id: variable, init } of declarations) {
      const isKnown = init && (kind === "const" || variable.name?.startsWith("__"));
      scope[variable.name] = isKnown
        ? { path: pathOf(init, scope, id), text: textOf(init, scope) }
        : {};
    }
  }
  return scope;
}

/**
 * Gives a module's `nodes`, the `anchors` at which it asks for its own place, and its `references`:
 * each whole expression that names a file, with its `path` and the `parent` node that takes it. If
 * `isPrefix`, only the start of the path is known.
 */
export function analyze(program, id) {
  const found = { nodes: [], anchors: [], references: [] };
  function visit(node, parent, outer, isPart) {
    const scope = node.params || Array.isArray(node.body) ? scopeOf(node, outer, id) : outer;
    found.nodes.push(node);
    const anchor = anchorOf(node, scope);
    if (anchor) found.anchors.push({ node, parent, anchor });
    const path = pathOf(node, scope, id);
    // A constant's value counts where it is used, unless other modules may use it too.
    const isConstant = parent?.init === node && scope[parent.id?.name]?.path;
    if (path && !isPart && (!isConstant || exported.has(parent.id.name))) {
      const [known, ...unknown] = path.split(UNKNOWN);
      const isPrefix = unknown.length > 0 && !known.endsWith(sep);
      found.references.push({ node, parent, path: isPrefix ? known : resolve(known), isPrefix });
    }
    for (const child of childrenOf(node)) visit(child, node, scope, Boolean(path));
  }
  const exported = new Set(
    program.body
      .filter(({ type }) => type === "ExportNamedDeclaration")
      .flatMap(({ declaration, specifiers }) => declaration?.declarations ?? specifiers)
      .map((each) => (each.id ?? each.local).name),
  );
  visit(program, undefined, Object.create(null), false);
  return found;
}
