/**
 * What is secret: the values of some variables, and text of some shapes. No function here returns any part of one.
 *
 * Agents' words pass through twice. `withoutSecretValues` takes them as they enter a run's record, because a later
 * command may not have the same variables. `withoutSecrets` takes them as they enter git or leave the machine.
 */
import { lineAt } from "../../base/error.js";
import { append, mapTexts } from "../../base/records.js";
import { possibleDecodings } from "./decode.js";
import type { NamedFile } from "./source-files.js";

export interface Secret {
  readonly file: NamedFile;
  readonly line: number;
  readonly offset: number;
  readonly kind: string;
}

interface Text {
  readonly file: NamedFile;
  readonly text: string;
}

export const WITHHELD = "[withheld]";

const SECRET_NAME =
  /TOKEN|SECRET|PASS(?:WORD|WD|PHRASE)|CREDENTIAL|(?:API|ACCESS|PRIVATE)_?KEY|(?:KEY|_PAT|_PASS|_PWD|_AUTH)$/i;
const GITHUB_TOKEN_NAME = /^(?:GH|GITHUB)_\w*(?:TOKEN|PAT)$/i;
const SHORTEST_VALUE = 8;

/** Such as `$OTHER`, `<yours>` or `…`. */
const PLACEHOLDER = /^["']?(?:[$<{[…]|&lt;|\.\.\.)/;
/** The name in `NAME=value`, which may lie within another's value, as in an address's query. */
const ASSIGNED_NAME = /(?<!\w)(\w+)=/g;
const ASSIGNED_VALUE = /^(?:"[^"\n]*"|'[^'\n]*'|[^\s`]+)/;
const URL_PASSWORD = /(?<=:\/\/[^\s:/@]{0,256}:)[^\s/]+(?=@)/g;
const AUTHORIZATION = /(?<=\bAuthorization["']?: {0,4}["']?(?:Bearer|Basic|token) )[\w.~+/=-]{8,}/gi;
/** The body of a PEM block whose first line was cut off with the start of a log. Both letter cases must occur, so that no hash matches. */
const KEY_BODY = /^(?=.*[a-z])(?=.*[A-Z])[A-Za-z\d+/]{64,76}(?:\r?\n[A-Za-z\d+/=]+$)*$/gm;

const SEPARATOR = "\n\n";

/**
 * What secretlint's recommended rules pass over. They want a whole, unquoted PEM block of an RSA key's length or layout, which leaves out
 * Ed25519 and SEC 1 keys, and of Anthropic's keys they know only the `api` kind.
 */
const MORE_KINDS: Readonly<Record<string, RegExp>> = {
  privatekey:
    /-----BEGIN (?:[A-Z]+ )?PRIVATE KEY-----(?:[\s>#"',]|\\[rn]){0,200}(?:M|b3Bl)(?!\w*[xX]{8})[A-Za-z\d+/]{60}/g,
  anthropic: /(?<!\p{L})sk-ant-[a-z]{3,8}\d\d-(?![xX]{8})[\w-]{80}/gu,
};

async function lintTogether(filePath: string, texts: readonly Text[]): Promise<Secret[]> {
  const [{ lintSource }, { secretLintProfiler }, { rules }] = await Promise.all([
    import("@secretlint/core"),
    import("@secretlint/profiler"),
    import("@secretlint/secretlint-rule-preset-recommend"),
  ]);
  // The profiler has no switch. It keeps every mark, and so takes time by the square of the calls.
  secretLintProfiler.mark = () => {};
  // The comment filter would let the text under audit switch the audit off.
  const config = {
    rules: rules
      .filter(({ meta }) => !meta.id.endsWith("filter-comments"))
      .map((rule) => ({ id: rule.meta.id, rule, options: { enableIDScanRule: true } })),
  };
  const content = texts.map(({ text }) => text).join(SEPARATOR);
  const source = { content, filePath, ext: filePath.slice(filePath.lastIndexOf(".")), contentType: "text" } as const;
  const { messages } = await lintSource({ source, options: { config, maskSecrets: true, noPhysicFilePath: true } });
  const kindAt = new Map(messages.map(({ range, ruleId }) => [range[0], ruleId.replace(/^.*-rule-/, "")]));
  for (const [kind, pattern] of Object.entries(MORE_KINDS)) {
    for (const { index } of content.matchAll(pattern)) kindAt.set(index, kind);
  }
  const found = [...kindAt];
  let start = 0;
  return texts.flatMap(({ file, text }) => {
    const from = start;
    start += text.length + SEPARATOR.length;
    return found
      .filter(([at]) => at >= from && at < start)
      .map(([at, kind]) => ({ file, line: lineAt(text, at - from), offset: at - from, kind }));
  });
}

/** Each call sets up every rule, so files go in together unless a rule needs their name. */
export async function findSecrets(files: readonly NamedFile[]): Promise<Secret[]> {
  const batches = new Map<string, Text[]>();
  for (const file of files.filter(({ format }) => format !== "binary")) {
    const batch = /\.(?:json|npmrc)$/.test(file.name) ? file.name : "text.md";
    append(batches, batch, ...possibleDecodings(file.bytes).map((text) => ({ file, text })));
  }
  return (await Promise.all([...batches].map(([name, texts]) => lintTogether(name, texts)))).flat();
}

export const isGitHubTokenName = (name: string): boolean => GITHUB_TOKEN_NAME.test(name);

export const isSecretName = (name: string): boolean => SECRET_NAME.test(name) || isGitHubTokenName(name);

/** Line by line, as a text may have only some lines of a value. The longest is first, as it may contain another. */
function valuesOf(isNamed: (name: string) => boolean): string[] {
  return Object.entries(process.env)
    .flatMap(([name, value = ""]) => (isNamed(name) ? value.split("\n").map((line) => line.trim()) : []))
    .filter((value) => value.length >= SHORTEST_VALUE)
    .sort((a, b) => b.length - a.length);
}

/** Whether the text has the value of a secret variable, or of one that `isNamed` chooses. */
export function holdsSecretValue(text: string, isNamed = isSecretName): boolean {
  return valuesOf(isNamed).some((value) => text.includes(value));
}

export function withoutSecretValues<T>(data: T): T {
  const values = valuesOf(isSecretName);
  return mapTexts(data, (text) => values.reduce((rest, value) => rest.replaceAll(value, WITHHELD), text));
}

/** A finding has a line and no length, so the line goes; of a key, which has many, all that follows. */
async function withoutFindings<T>(data: T): Promise<T> {
  const lines = new Map<string, string[]>();
  mapTexts(data, (text) => {
    lines.set(text, text.split("\n"));
    return text;
  });
  const files = new Map<NamedFile, string[]>(
    Array.from(lines, ([text, own]) => [{ name: "text", bytes: Buffer.from(text) }, own]),
  );
  for (const { file, line, kind } of await findSecrets([...files.keys()])) {
    files.get(file)?.splice(line - 1, kind === "privatekey" ? Number.POSITIVE_INFINITY : 1, WITHHELD);
  }
  return mapTexts(data, (text) => (lines.get(text) as string[]).join("\n"));
}

/** A name in lower case may be a word of code or prose, as in `key=id`, so its value counts only if it is long. */
function withoutAssignedSecrets(text: string): string {
  let [kept, from] = ["", 0];
  for (const { 0: whole, 1: name = "", index } of text.matchAll(ASSIGNED_NAME)) {
    if (index < from || !isSecretName(name)) continue;
    const at = index + whole.length;
    const [value] = ASSIGNED_VALUE.exec(text.slice(at)) ?? [];
    if (!value || PLACEHOLDER.test(value) || (/[a-z]/.test(name) && value.length < SHORTEST_VALUE)) continue;
    kept += text.slice(from, at) + WITHHELD;
    from = at + value.length;
  }
  return kept + text.slice(from);
}

/** Every text in the data, fit to be published. Call it before a text is escaped or cut, which can disguise a secret. */
export async function withoutSecrets<T>(data: T): Promise<T> {
  return mapTexts(await withoutFindings(withoutSecretValues(data)), (text) =>
    withoutAssignedSecrets(text.replaceAll(KEY_BODY, WITHHELD))
      .replaceAll(URL_PASSWORD, (password) => (PLACEHOLDER.test(password) ? password : WITHHELD))
      .replaceAll(AUTHORIZATION, WITHHELD),
  );
}

/** The start of a text. One that has to be cut loses its secrets first, since a part of one is no longer recognised. */
export async function safeStartOf(text: string, most: number): Promise<string> {
  return text.length > most ? (await withoutSecrets(text)).slice(0, most) : text;
}
