/** What private sources need beside their text and items. None of it holds a word of theirs. */
import type { Lock } from "../../formats/lock/lock.js";
import { CACHE, FILES, PRIVATE } from "./layout.js";
import { fixedFile, type Output } from "./output.js";

/** The team's `.contexts/.gitignore` outranks `info/exclude`, so each private folder in there ignores itself. */
export function privateSettings({ sources }: Lock): Output[] {
  const folders = [...sources].flatMap(([name, { files, digest }]) => [
    ...(files ? [`${FILES}/${name}`] : []),
    ...(digest ? [`${CACHE}/${name}`] : []),
  ]);
  return [PRIVATE, ...folders].map((folder) => fixedFile(`${folder}/.gitignore`, "setting", "*\n"));
}
