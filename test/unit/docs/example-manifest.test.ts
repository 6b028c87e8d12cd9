import fs from "node:fs";
import path from "node:path";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { parseManifest } from "../../../core/formats/manifest/parse.js";
import { REPO_ROOT } from "../../support/sandbox.js";

const read = (file) => fs.readFileSync(path.join(REPO_ROOT, file), "utf8");
const example = read("contexts.example.yml");

test("the example fits the schema that it names for editors", () => {
  const [, schema] = /^# yaml-language-server: \$schema=(.+)/.exec(example);
  const validate = new Ajv({ allowUnionTypes: true }).compile(JSON.parse(read(schema)));
  validate(parse(example));
  expect(validate.errors).toBeNull();
});

test("the example parses as a project and as a source", () => {
  expect(parseManifest("contexts.yml", example, "project")).toMatchObject({
    sources: { platform: { version: "^2.1.0" }, security: { ref: "main" } },
    budget: 32_768,
  });
  expect(Object.keys(parseManifest("contexts.yml", example, "source").tags)).toEqual(["review"]);
});
