import { execFile } from "node:child_process";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { type Folder, REPO_ROOT } from "./sandbox.js";

const LIBRARY = pathToFileURL(`${REPO_ROOT}/dist/lib/index.js`).href;

/** The library's `loadedText`, in a process of its own so that it sees the sandbox's home folder. */
export async function loadedText(folder: Folder, tool: string, path = ".") {
  const script = `import { loadedText } from ${JSON.stringify(LIBRARY)};
    console.log(JSON.stringify(await loadedText(${JSON.stringify({ tool, path })})));`;
  const options = { cwd: folder.root, env: folder.env };
  const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", script], options);
  return JSON.parse(stdout);
}
