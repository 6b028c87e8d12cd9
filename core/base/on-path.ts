import fs from "node:fs";
import { delimiter, join } from "node:path";
import { ifPossible } from "./files.js";

function isProgram(file: string): boolean {
  fs.accessSync(file, fs.constants.X_OK);
  return fs.statSync(file).isFile();
}

export function isOnPath(program: string, env: Readonly<NodeJS.ProcessEnv>): boolean {
  const endings = process.platform === "win32" ? [".exe", ".cmd"] : [""];
  const folders = (env.PATH ?? env.Path ?? "").split(delimiter).filter(Boolean);
  return folders.some((folder) =>
    endings.some((ending) => ifPossible(() => isProgram(join(folder, program + ending)))),
  );
}
