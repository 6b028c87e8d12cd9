/** Reads the `scope-policy.json` of multi-agents-cli. */
import fs from "node:fs";
import path from "node:path";
import { findNodeAtLocation, getNodeValue } from "jsonc-parser/lib/esm/main.js";
import type { ScopePolicy } from "../../../schema/generated/scope-policy.js";
import validate from "../../../schema/generated/validate-scope-policy.cjs";
import { ContextsError } from "../../base/error.js";
import { checkShape } from "../../base/json.js";
import { parseJsonTree } from "../../base/jsonc.js";
import { checkSize, LIMITS } from "../../base/limits.js";
import { pathBetween } from "../../base/paths.js";
import { decodeText } from "../../base/text.js";

export interface PolicyFile {
  /** From the project's root. */
  readonly file: string;
  readonly scopes: ScopePolicy;
  /** The scopes that have had their first merge. */
  readonly scaffolded: readonly string[];
}

function readJson(root: string, absolute: string, keys: string[] = []): unknown {
  const file = pathBetween(root, absolute);
  checkSize(file, fs.statSync(absolute).size, LIMITS.manifestBytes);
  const text = decodeText(file, fs.readFileSync(absolute));
  const node = findNodeAtLocation(parseJsonTree({ path: file, text }), keys);
  return node && getNodeValue(node);
}

export function readPolicyFile(root: string, absolute: string): PolicyFile {
  const file = pathBetween(root, absolute);
  if (!fs.statSync(absolute, { throwIfNoEntry: false })?.isFile()) {
    throw new ContextsError("usage", `there is no file \`${file}\``, {
      hint: "name a `scope-policy.json`, or lift instruction files with `contexts import --to <dir>`",
    });
  }
  const hint = 'write each scope as in `"client": { "allowed": ["client/**"], "blocked": [] }`';
  const scopes = checkShape({ file, code: "invalid-settings", hint }, validate, readJson(root, absolute));
  // That tool keeps its build state beside the policy.
  const config = path.join(path.dirname(absolute), ".config.json");
  const state = fs.existsSync(config) ? readJson(root, config, ["scaffolded"]) : undefined;
  const scaffolded = Object.entries(state ?? {}).flatMap(([scope, isDone]) => (isDone === true ? scope : []));
  return { file, scopes, scaffolded };
}
