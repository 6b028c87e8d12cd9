/** What private sources need beside their text and items. */
import type { Lock } from "../../formats/lock/lock.js";
import { CACHE, FILES, PRIVATE } from "./layout.js";
import { fixedFile, type Output } from "./output.js";
import { routeOutputs } from "./route-outputs.js";

/** The team's `.contexts/.gitignore` outranks `info/exclude`, so each private folder in there ignores itself. */
export function privateSettings(lock: Lock): Output[] {
  const folders = [...lock.sources].flatMap(([name, { files, digest }]) => [
    ...(files ? [`${FILES}/${name}`] : []),
    ...(digest ? [`${CACHE}/${name}`] : []),
  ]);
  const ignores = [PRIVATE, ...folders].map((folder) => fixedFile(`${folder}/.gitignore`, "setting", "*\n"));
  return [...ignores, ...routeOutputs(lock)];
}
