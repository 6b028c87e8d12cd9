import fs from "node:fs";
import { type Files, type Folder, type Sandbox, sandbox } from "./sandbox.js";
import { offering } from "./team-project.js";

export const ROOT_NODE = "---\ntitle: Acme\nowners: [ann]\n---\n\n# Acme\n\nUse tabs.\n";
export const PAY_NODE =
  "---\n# who decides\ntitle: Payments\nowners: [@bob, acme/pay]\npaths: [pay]\n---\n\n" +
  "Amounts are cents. See [errors](/guides/errors.md#codes) and @~/notes.md too.\n\n- Never log a card.\n";
export const REFUNDS = "---\ntitle: Refunds\nowners: [cy]\n---\n\nWithin 30 days, as [the root](..) says.\n";
export const ERRORS = "# Errors\n\nReturn a code. See [refunds](../payments/refunds.md).\n";
export const RULES = "# Rules\n\nNo secrets.\n\nReview all.\n";

export const TREE = {
  "NODE.md": ROOT_NODE,
  "payments/NODE.md": PAY_NODE,
  "payments/refunds.md": REFUNDS,
  "members/NODE.md": "---\ntitle: Members\n---\n\nPeople.\n",
  "guides/errors.md": ERRORS,
};

export const RULE_FILES = { "contexts.yml": offering({ ".": "rules.md", pay: "rules.md" }), "rules.md": RULES };

/** The source `acme/kb` with these files, added to a committed project that has the folder `pay`. */
export async function withSource(files: Files, { flags = [], own = {} }: { flags?: string[]; own?: Files } = {}) {
  const box = sandbox();
  const source = box.github("acme/kb", files);
  const project = box.repo("project", { "pay/main.c": "", ...own });
  await project.ok("add", "acme/kb", ...flags);
  project.commit();
  return { box, source, project };
}

/** A clone in which git checks links out as plain files, after `install`. */
export async function linklessClone(box: Sandbox, project: Folder) {
  const clone = box.clone(project, "linkless", "-c", "core.symlinks=false");
  await clone.ok("install");
  return clone;
}

export function edit(folder: Folder, file: string, from: string, to: string) {
  const text = folder.read(file);
  if (!text.includes(from)) throw new Error(`${file} lacks ${from}:\n${text}`);
  fs.chmodSync(folder.path(file), 0o644);
  folder.write({ [file]: text.replace(from, to) });
}

export const branchesOf = (repo: Folder) =>
  repo.git("branch", "--format=%(refname:short)", "--list", "contexts/*").split("\n").filter(Boolean);

/** The files that the repo's one proposed branch changes, byte for byte. */
export function proposed(repo: Folder) {
  const [branch, ...more] = branchesOf(repo);
  if (!branch || more.length > 0) throw new Error(`expected one branch, found ${branchesOf(repo).join()}`);
  const checkout = repo.sub(`../checkout-${Math.random()}`);
  repo.git("worktree", "add", "-q", "--detach", checkout.root, branch);
  const paths = repo.git("diff", "--name-only", "-z", `${branch}^`, branch).split("\0").filter(Boolean);
  return Object.fromEntries(paths.map((path) => [path, checkout.read(path)]));
}

export function hook(repo: Folder, name: string, script: string) {
  repo.write({ [`.git/hooks/${name}`]: `#!/bin/sh\n${script}\n` });
  fs.chmodSync(repo.path(`.git/hooks/${name}`), 0o755);
}
