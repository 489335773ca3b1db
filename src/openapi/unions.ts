import type { ObjectShape, Shape } from "../core/tool-spec.js";

export const ANY: Shape = { type: "any" };

/** Each option lists the keys of all the others. Past this many in all, they take any keys. */
const MAX_MIXED_KEYS = 10_000;

/** Any one of the shapes. With `mixable`, as for `anyOf`, an object may have the keys of several. */
export function union(shapes: Shape[], { mixable = false } = {}): Shape {
  let options = [...new Map(shapes.map((shape) => [JSON.stringify(shape), shape])).values()];
  if (options.length === 0 || options.some((option) => option.type === "any")) return ANY;
  if (options.length === 1) return options[0]!;

  // Where the API takes text as well, a string of digits must stay text.
  if (options.some(takesText)) {
    options = options.map((each) =>
      each.type === "integer" ? { ...each, wide: undefined } : each,
    );
  }
  return { type: "union", options: (mixable ? mixed(options) : options).map(exact) };
}

const takesText = (shape: Shape): boolean =>
  shape.type === "string" ||
  (shape.type === "enum" && shape.values.some((value) => /^-?\d+$/.test(String(value))));

const namesOf = ({ fields, unlisted = [] }: ObjectShape): string[] => [
  ...fields.map(({ name }) => name),
  ...unlisted,
];

/** Such as `type: "cat"`, which rules the other options out. */
const isTagged = ({ fields }: ObjectShape): boolean =>
  fields.some(({ shape }) => shape.type === "enum" && shape.values.length === 1);

function mixed(options: Shape[]): Shape[] {
  const objects = options.filter((option) => option.type === "object");
  if (objects.every(isTagged)) return options;
  const all = new Set(objects.flatMap(namesOf));
  return options.map((option) => {
    if (option.type !== "object" || option.rest) return option;
    if (objects.length * all.size > MAX_MIXED_KEYS) return { ...option, rest: ANY };
    const own = new Set(option.fields.map(({ name }) => name));
    const unlisted = [...all].filter((name) => !own.has(name));
    return unlisted.length > 0 ? { ...option, unlisted } : option;
  });
}

/** The first option that fits is taken, so none may fit a value with keys meant for a later one. */
function exact(shape: Shape): Shape {
  if (shape.type === "array") return { ...shape, items: exact(shape.items) };
  if (shape.type !== "object") return shape;
  const fields = shape.fields.map((field) => ({ ...field, shape: exact(field.shape) }));
  return { ...shape, fields, rest: shape.rest && exact(shape.rest), inUnion: true };
}
