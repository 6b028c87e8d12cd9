/** The project's MCP servers, with a reference to a variable in the place of each secret. */
import type { Finding } from "../../../../schema/generated/output.js";
import { isObject } from "../../../base/records.js";
import { quoteAll, slugOf } from "../../../base/words.js";
import type { Fields } from "../../../formats/items/frontmatter.js";
import { canonicalJson } from "../../../install/disk/json-member.js";
import { isSecretName, withoutSecrets } from "../../../install/trust/secrets.js";
import { type HandWrittenPlace, liftedPath } from "../../../tools/items/hand-written.js";
import { type ItemDraft, jsonFile, type LiftContext, notTakenOver, readSettings } from "./draft.js";

const REFERENCE = /^(?:\w+ )?(?:\$\{(?:env:|input:)?[\w-]+\}|\$[A-Z_]\w*|\{(?:env|file):[^{}]+\})$/;
/** A long run of letters and digits is most likely a key, whatever its name. */
const RANDOM = /(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{24}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/i;
/** In an address or an argument, a name and a value that is no reference. */
const ASSIGNMENT = /([\w-]+)(?:=|: )(?!(?:\w+ )?[${])[^\s&]/g;

const variableFor = (words: string): string =>
  words
    .toUpperCase()
    .replaceAll(/[^A-Z\d]+/g, "_")
    .replace(/^(?=\d)/, "_");
const namesSecret = (name: string): boolean =>
  isSecretName(variableFor(name)) || /^-*(?:auth(?:orization)?|cookie|bearer)$/i.test(name);

async function isSecret(name: string, value: string): Promise<boolean> {
  if (/^(?:\d{0,5}|true|false)$/.test(value) || REFERENCE.test(value)) return false;
  const isAssigned = [...value.matchAll(ASSIGNMENT)].some(([, inner = ""]) => namesSecret(inner));
  // An image's digest and a commit are pins, and no secrets.
  const isRandom = RANDOM.test(value.replaceAll(/(?:sha256:|[@#])[\da-f]{40,}\b/g, ""));
  return namesSecret(name) || isAssigned || isRandom || (await withoutSecrets(value)) !== value;
}

/** `variables` gets the name of each variable that now stands for a value. */
async function withReferences(
  server: string,
  value: unknown,
  keys: readonly string[],
  variables: string[],
): Promise<unknown> {
  const below = (inner: unknown, key: string): Promise<unknown> =>
    withReferences(server, inner, [...keys, key], variables);
  if (Array.isArray(value)) {
    // An argument goes by the flag before it.
    const flagOf = (index: number): string =>
      /^--?([\w-]+)$/.exec(String(value[index - 1]))?.[1] ?? `${keys.at(-1)}-${index + 1}`;
    const words: unknown[] = [];
    for (const [index, word] of value.entries()) {
      words.push(/^--?[a-z-]+$/.test(String(word)) ? word : await below(word, flagOf(index)));
    }
    return words;
  }
  if (isObject(value)) {
    const entries: [string, unknown][] = [];
    for (const [key, inner] of Object.entries(value)) entries.push([key, await below(inner, key)]);
    return Object.fromEntries(entries);
  }
  const name = keys.at(-1) ?? "";
  if (typeof value !== "string" || !(await isSecret(name, value))) return value;
  const [flag, assigned] = /^--?([\w-]+)=/.exec(value) ?? [/^(?:Bearer|Basic|token) /i.exec(value)?.[0] ?? ""];
  const variable = /^env(?:ironment)?$/.test(keys[0] ?? "") ? name : variableFor(`${server} ${assigned ?? name}`);
  variables.push(variable);
  return `${flag}\${${variable}}`;
}

/** Codex names the variables that it hands on, where other tools have references. */
function fromCodex({
  env_vars: passed,
  bearer_token_env_var: token,
  http_headers: fixed,
  env_http_headers: named,
  ...entry
}: Fields): Fields {
  const reference = (variable: unknown): string => `\${${String(variable)}}`;
  const env = [...Object.entries(entry.env ?? {}), ...[passed ?? []].flat().map((name) => [name, reference(name)])];
  const headers = [
    ...Object.entries(fixed ?? {}),
    ...Object.entries(named ?? {}).map(([header, variable]) => [header, reference(variable)]),
    ...(token ? [["Authorization", `Bearer ${reference(token)}`]] : []),
  ];
  return {
    ...entry,
    ...(env.length > 0 && { env: Object.fromEntries(env) }),
    ...(headers.length > 0 && { headers: Object.fromEntries(headers) }),
  };
}

function secretFinding(path: string, what: string, variables: readonly string[]): Finding {
  const message = `${what} seems to hold a secret, so the source refers to ${quoteAll(new Set(variables))} instead`;
  const hint = "set each in your environment and delete that entry, which `add` will not take over";
  return { code: "secret-left-out", severity: "warning", path, message, hint };
}

export async function draftServers(context: LiftContext, { tool, path: from }: HandWrittenPlace): Promise<ItemDraft[]> {
  const { snapshot, home, isInstalled } = context;
  if (!snapshot.has(from)) return [];
  await snapshot.load([from]);
  const data = readSettings(context, from) ?? {};
  const key = ["mcpServers", "mcp_servers", "mcp"].find((one) => isObject(data[one])) ?? "";
  const pattern = liftedPath(home, `.${tool}/mcp`);
  const drafts: ItemDraft[] = [];
  for (const [name, written] of Object.entries(data[key] ?? {})) {
    // `setup` writes the server `contexts`. An entry with no command and no address only adjusts a user's own.
    if (name === "contexts" || isInstalled(from, [key, name]) || !isObject(written)) continue;
    if (!(written.command ?? written.url ?? written.httpUrl)) continue;
    const variables: string[] = [];
    const entry = await withReferences(name, tool === "codex" ? fromCodex(written) : written, [], variables);
    const what = `the server \`${name}\` in \`${from}\``;
    const converted = tool === "codex" ? [notTakenOver(from, what, "the source has it as JSON")] : [];
    drafts.push({
      kind: "mcp",
      name,
      from,
      pattern,
      files: [jsonFile(`${pattern}/${slugOf(name) || "server"}.json`, { mcpServers: { [name]: entry } })],
      identity: canonicalJson(entry),
      findings: variables.length > 0 ? [secretFinding(from, what, variables)] : converted,
    });
  }
  return drafts;
}
