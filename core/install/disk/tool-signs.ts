/** Which tools a project uses. What private sources wrote is no sign, or they would change the team's lock. */
import { unlessInvalid } from "../../base/error.js";
import { statOf } from "../../base/files.js";
import { CODING_TOOLS } from "../../tools/registry.js";
import type { CodingTool } from "../../tools/tool.js";
import { type Disk, inspect } from "./inspect.js";
import { hasRegion, type Output, placeOf } from "./output.js";
import { readPrivateLock } from "./private-project.js";
import type { Project } from "./project.js";
import { possibleOutputsOf } from "./wanted-outputs.js";

/** Whether all that is at a path comes from these outputs, or is a by-product of them. */
function holdsOnly(disk: Disk, path: string, outputs: readonly Output[], byProducts: readonly string[]): boolean {
  const here = outputs.filter((output) => placeOf(output) === path);
  if (byProducts.includes(path) || !here.every(hasRegion)) return true;
  if (disk.at(path).kind === "file") {
    const rest = (): string => here.reduce((text, { region }) => region.remove(text) ?? "", disk.read(path).toString());
    return here.length > 0 && unlessInvalid(rest) === "";
  }
  const entries = disk.folder(path) === "present" ? disk.list(path) : [];
  return entries.length > 0 && entries.every(({ name }) => holdsOnly(disk, `${path}/${name}`, outputs, byProducts));
}

export function toolsSeenIn(project: Project): CodingTool[] {
  const disk = inspect(project.root);
  const lock = readPrivateLock({ ...project, scope: undefined, recordsFolder: undefined });
  const outputs = lock ? possibleOutputsOf(disk, lock) : [];
  return CODING_TOOLS.filter(({ signs, byProducts = [] }) =>
    signs.some((sign) => statOf(`${project.root}/${sign}`) && !holdsOnly(disk, sign, outputs, byProducts)),
  );
}
