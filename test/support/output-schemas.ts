import fs from "node:fs";
import path from "node:path";
import { Ajv } from "ajv";

/** Parsed JSON whose shape depends on the command that printed it. Its schema and the test's assertions check it. */
// oxlint-disable-next-line typescript/no-explicit-any
export type Json = any;

const SCHEMAS = path.resolve(import.meta.dirname, "../../schema");
const ajv = new Ajv({ allowUnionTypes: true });
for (const file of fs.readdirSync(SCHEMAS, { recursive: true, encoding: "utf8" })) {
  if (file.endsWith(".schema.json")) ajv.addSchema(JSON.parse(fs.readFileSync(`${SCHEMAS}/${file}`, "utf8")), file);
}

/** Commands that print the same document as another. */
const ALIKE: Record<string, string> = { plan: "run", approve: "run" };

/** Throws unless a `--json` document fits the published schemas. Commands with none of their own report changes. */
export function checkOutput(document: Json): Json {
  const byShape = document.projects ? "fleet" : document.command === "add" && document.plugins ? "offer" : undefined;
  const own = `output/${byShape ?? ALIKE[document.command] ?? document.command}.schema.json`;
  const ofCommand = ajv.getSchema(own) ? own : "output/changes.schema.json";
  for (const id of document.error ? ["output.schema.json"] : ["output.schema.json", ofCommand]) {
    if (!ajv.validate(id, document)) throw new Error(`${id}: ${ajv.errorsText()}`);
  }
  return document;
}
