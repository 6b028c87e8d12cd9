import type { AnswerSchema } from "./answer-schema.js";

function mapSchemas(
  shapes: AnswerSchema["properties"],
  change: (shape: AnswerSchema, name: string) => object,
): object | undefined {
  return shapes && Object.fromEntries(Object.entries(shapes).map(([name, shape]) => [name, change(shape, name)]));
}

/**
 * The form that OpenAI's structured output demands: every property is required, so an optional one may be null, and
 * no other is allowed. Keywords that only narrow a value are left out, as it refuses many of them.
 */
export function strictSchema(shape: AnswerSchema): object {
  const { type, description, properties, required = [], items, $ref } = shape;
  if ($ref) return { $ref };
  const values = shape.const === undefined ? shape.enum : [shape.const];
  return {
    type: type ?? (values?.every((value) => typeof value === "string") ? "string" : undefined),
    description,
    enum: values,
    items: items && strictSchema(items),
    anyOf: (shape.anyOf ?? shape.oneOf)?.map(strictSchema),
    $defs: mapSchemas(shape.$defs, strictSchema),
    definitions: mapSchemas(shape.definitions, strictSchema),
    ...(properties && {
      properties: mapSchemas(properties, (inner, name) =>
        required.includes(name) ? strictSchema(inner) : { anyOf: [strictSchema(inner), { type: "null" }] },
      ),
      required: Object.keys(properties),
      additionalProperties: false,
    }),
  };
}
