import path from "node:path";
import { markdownNodes } from "./markdown-nodes.js";
import { type Files, type Folder, sandbox } from "./sandbox.js";

/** A node's text. Each field is written as it is given. */
export function node(fields: Record<string, string>, body = "") {
  const lines = Object.entries(fields).map(([key, value]) => `${key}: ${value}`);
  return `---\n${lines.join("\n")}\n---\n\n${body}\n`;
}

/** A small tree in which alice owns payments, bob the ledger inside it, and carol the web app. */
export const SHOP_TREE = {
  "NODE.md": node({ title: "Shop", owners: "[lead]" }, "# Shop\n\nShip small changes. Start at [payments](payments/)."),
  "payments/NODE.md": node(
    { title: "Payments", owners: "[@Alice]", paths: "[src/pay]", soft_links: "[/security/secrets.md#keys]" },
    "# Payments\n\nAmounts are whole cents. See [refunds](refunds.md) and [the flow](</payments/the flow.svg>).",
  ),
  "payments/the flow.svg": "<svg/>\n",
  "payments/refunds.md": node(
    { title: "Refunds", description: "When money goes back", owners: "[dave]" },
    "A refund reverses one charge. Keys follow [the rules](/security/secrets.md).",
  ),
  "payments/ledger/NODE.md": node(
    { title: "Ledger", owners: "[bob]", paths: "[src/pay/ledger]" },
    "Entries are append-only.",
  ),
  "security/secrets.md": node({ title: "Secrets", owners: "[]" }, "Rotate signing keys monthly."),
  "web/NODE.md": node({ title: "Web", owners: "[carol]", paths: "[src/web/**]" }, "# Web\n\nRender on the server."),
};

/** Nodes that make these owners members of one type. `setup` gives a subagent to each that is not human. */
export const members = (type: string, ...ids: string[]) =>
  Object.fromEntries(ids.map((id) => [`members/${id}/NODE.md`, node({ title: id, owners: `[${id}]`, type })]));

export const SHOP_CODE = {
  "src/pay/charge.ts": "",
  "src/pay/ledger/post.ts": "",
  "src/web/page.ts": "",
  "README.md": "",
};

/** A project that has added `acme/shop` and committed it, with more files in the tree and in the project. */
export async function installShop(nodes: Files = {}, code: Files = {}, ...flags: string[]) {
  const box = sandbox();
  const source = box.github("acme/shop", { ...SHOP_TREE, ...nodes });
  const project = box.repo("project", { ...SHOP_CODE, ...code });
  await project.ok("add", "acme/shop", ...flags);
  project.commit();
  return { box, source, project };
}

/** Commits these files and pins them, as an earlier release did with nodes that `update` now refuses. */
export async function pinUnchecked({ source, project }: { source: Folder; project: Folder }, files: Files) {
  const before = source.git("rev-parse", "HEAD");
  project.write({ "contexts.lock": project.read("contexts.lock").replace(before, source.commit(files)) });
  await project.ok("sync");
  project.commit();
}

/** The relative destinations of a markdown text's links, by a parser that is not ours. */
export function linksOf(text: string) {
  return markdownNodes(text)
    .flatMap((item) => ("url" in item && item.url ? [item.url] : []))
    .filter((url) => !/^(?:\w+:|#)/.test(url))
    .map((url) => decodeURIComponent(url.replace(/#.*/, "")));
}

/** Follows every link from these files, as an agent would. Returns the files reached and the links that do not open. */
export function crawl(project: Folder, files: string[]) {
  const reached = new Set(files);
  const dead = [];
  for (const file of reached) {
    for (const link of file.endsWith(".md") ? linksOf(project.read(file)) : []) {
      const next = path.posix.join(path.posix.dirname(file), link);
      if (!link.startsWith("/") && project.has(next)) reached.add(next);
      else dead.push(`${file} -> ${link}`);
    }
  }
  return { reached: [...reached], dead };
}
