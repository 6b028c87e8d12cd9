import type { LockFile } from "../../schema/generated/lock.js";
import { type Folder, sandbox } from "./sandbox.js";

/** A manifest's `mappings`, from folders to files. */
export function mappings(files: Record<string, string>, indent = "") {
  const lines = Object.entries(files).map(([folder, file]) => `  "${folder}": { context_source: ${file} }`);
  return ["mappings:", ...lines].map((line) => `${indent}${line}\n`).join("");
}

const PLATFORM_MAPPINGS = { ".": "root.md", "src/api": "api.md", "src/web": "web.md", mobile: "mobile.md" };

export function platformManifest(root: Record<string, string> = PLATFORM_MAPPINGS) {
  const review = mappings({ ".": "review.md", docs: "docs.md" }, "    ");
  return `version: "1"\n${mappings(root)}tags:\n  review:\n${review}  1.10:\n${mappings({ "src/api": "review.md" }, "    ")}`;
}

/** The project `shop`, which has no `mobile` folder, beside the source `acme/platform`. `security()` makes a second. */
export function shop() {
  const box = sandbox();
  const texts = ["root", "api", "web", "mobile", "review", "docs"].map((name) => [`${name}.md`, `# ${name}\n`]);
  const platform = box.github("acme/platform", { "contexts.yml": platformManifest(), ...Object.fromEntries(texts) });
  const folders = ["src/api", "src/web", "docs", "packages/a", "packages/b"];
  const project = box.repo("shop", Object.fromEntries(folders.map((folder) => [`${folder}/index.ts`, ""])));
  const security = () =>
    box.github("acme/security", {
      "contexts.yml": mappings({ ".": "rules.md", "packages/*": "package.md", ios: "rules.md" }),
      "rules.md": "# rules\n",
      "package.md": "# package\n",
    });
  return { box, platform, project, security };
}

/** The same, with `acme/platform` added and committed. */
export async function installedShop(...flags: string[]) {
  const world = shop();
  await world.project.ok("add", "acme/platform", ...flags);
  world.project.commit();
  return world;
}

export const lockOf = (project: Folder): LockFile => JSON.parse(project.read("contexts.lock"));
export const targetsOf = (project: Folder) => Object.keys(lockOf(project).targets);

/** Exit code, stdout and stderr as one text, with commits and the sandbox's folder masked. */
export async function transcript(folder: Folder, ...args: string[]) {
  const { code, stdout, stderr } = await folder.run(...args);
  return `exit ${code}\n${stdout}${stderr && `--- stderr\n${stderr}`}`
    .replaceAll(folder.env.HOME.replace(/\/home$/, ""), "<sandbox>")
    .replaceAll(/\b[\da-f]{7}(?:[\da-f]{33})?\b/g, "<commit>")
    .trimEnd();
}
