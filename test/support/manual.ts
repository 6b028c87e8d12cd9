/** The code blocks of the README and of docs/. */
import fs from "node:fs";
import path from "node:path";
import { markdownNodes } from "./markdown-nodes.js";
import { REPO_ROOT } from "./sandbox.js";

function pagesIn(folder: string) {
  const names = fs.readdirSync(path.join(REPO_ROOT, folder)).filter((name) => name.endsWith(".md"));
  return names.map((name) => `${folder}/${name}`);
}

export const PAGES = ["README.md", ...pagesIn("docs/guides"), ...pagesIn("docs")];

export function blocksOf(page: string, ...languages: string[]) {
  return markdownNodes(fs.readFileSync(path.join(REPO_ROOT, page), "utf8"))
    .filter((item) => item.type === "code")
    .filter(({ lang }) => languages.includes(lang ?? ""))
    .map(({ lang, meta, value, position }) => ({ place: `${page}:${position?.start.line}`, lang, meta, text: value }));
}

const CALL = /(?:^|&& |\|\| |; |\$\()(?:exec |npx |\w+=\S+ )*contexts ((?:"[^"]*"|'[^']*'|[^)\n])+)/g;

/** What follows each `contexts` that a shell block calls. In a transcript, commands follow a `$`. */
export function callsIn({ lang, text }: { lang: string; text: string }) {
  const lines = text.replaceAll("\\\n", "").split("\n");
  const commands = lang === "console" ? lines.flatMap((line) => /^\$ (.*)/.exec(line)?.[1] ?? []) : lines;
  return commands.flatMap((line) => [...line.trim().matchAll(CALL)].map(([, call]) => call));
}
