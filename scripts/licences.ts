/** The licences of the packages that the build bundles, which must travel with their code. */
import fs from "node:fs";

/** Some packages declare a licence but ship no text. `scripts/licences/` has it for them, with their authors. */
function licenceText(folder: string, name: string): string {
  const shipped = fs.readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  const file = shipped ? `${folder}/${shipped}` : `scripts/licences/${name}.txt`;
  if (fs.existsSync(file)) return fs.readFileSync(file, "utf8");
  throw new Error(`${name} is bundled, but has no licence file. Put the licence that it declares in ${file}.`);
}

/** `inputs` are the paths of the bundled files. */
export function licences(inputs: readonly string[]): string {
  const paths = inputs.map((input) => input.replaceAll("\\", "/"));
  const folders = new Set(paths.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const notices = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(fs.readFileSync(`${folder}/package.json`, "utf8"));
    return `## ${name} ${version} (${license})\n\n${licenceText(folder, name)}`;
  });
  return `# Bundled packages\n\n${notices.join("\n")}`;
}
