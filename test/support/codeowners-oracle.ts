/** A second reading of GitHub's CODEOWNERS rules, by regular expressions, which shares no code with ours. */
function toRegExp(pattern: string) {
  const parts: Record<string, string> = { "/**/": "/(?:.+/)?", "/**": "/.+", "*": "[^/]*", "?": "[^/]" };
  const rooted = pattern.slice(0, -1).includes("/") ? pattern.replace(/^\/?/, "/") : `/**/${pattern}`;
  const source = rooted.replaceAll(
    /\/\*\*\/|\/\*\*$|\\?./gu,
    (part) => parts[part] ?? `\\u{${part.replace(/^\\/, "").codePointAt(0)?.toString(16)}}`,
  );
  const below = pattern.endsWith("/") ? ".+" : rooted.endsWith("/*") ? "" : "(?:/.+)?";
  return new RegExp(`^${source}${below}$`, "u");
}

/** The owners of a file as they are written, sorted; `undefined` if no line matches. */
export function ownersIn(codeowners: string, file: string) {
  let owners: string[] | undefined;
  for (const line of codeowners.split(/\r?\n/)) {
    const [pattern, ...words] = line
      .replace(/#.*/, "")
      .trim()
      .split(/(?<!\\)[ \t]+/);
    if (pattern && !/^!|(?<!\\)[[\]]/.test(pattern) && toRegExp(pattern).test(`/${file}`)) owners = words.sort();
  }
  return owners;
}
