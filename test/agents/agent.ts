/** Runs a real agent CLI in a sandbox folder, against a scripted model. */
import { execFile } from "node:child_process";
import path from "node:path";
import { promisify } from "node:util";
import { BINARY, Folder } from "../support/sandbox.js";
import { binaryOf, type CLIS } from "./clis.js";
import { type Dialect, modelMock, type Script } from "./model-mock.js";

export interface Agent {
  readonly name: keyof typeof CLIS;
  readonly dialect: Dialect;
  /** Writes the settings that aim it at a mock into `home`, and returns the variables that it needs. */
  configure(home: Folder, url: string): Record<string, string>;
  /** The arguments of one headless task that may edit files. */
  headless(prompt: string): string[];
  /** Records that the user trusts the project's hooks, where trust in the project is not enough. */
  trustHooks?(folder: Folder, launch: { binary: string; env: NodeJS.ProcessEnv }): Promise<void>;
}

/** Starts a mock and aims the agent at it. With `env`, any process can run `binary` and reach only that mock. */
export async function prepareAgent(agent: Agent, folder: Folder, script?: Script) {
  const { url, requests } = await modelMock(agent.dialect, script);
  const home = new Folder(folder.env.HOME, folder.env);
  const TMPDIR = home.sub("tmp").root;
  // Hooks and MCP entries call `contexts` by name. The machine's own PATH may lead to its agents.
  const PATH = [home.path("bin"), "/usr/bin", "/bin"].join(path.delimiter);
  const binary = binaryOf(agent.name);
  home.write({
    "bin/node": { link: process.execPath },
    "bin/contexts": { link: BINARY },
    [`bin/${agent.name}`]: { link: binary },
  });
  return {
    binary,
    env: { ...folder.env, PATH, TMPDIR, ...agent.configure(home, url) },
    requests,
  };
}

/** Returns the last request that the model got, which holds the whole conversation. */
export async function runAgent(
  agent: Agent,
  folder: Folder,
  script?: Script,
  { env = {}, args = [], trustsHooks = false } = {},
) {
  const prepared = await prepareAgent(agent, folder, script);
  if (trustsHooks) await agent.trustHooks?.(folder, prepared);
  const running = promisify(execFile)(prepared.binary, [...agent.headless("Do the task."), ...args], {
    cwd: folder.root,
    env: { ...prepared.env, ...env },
    timeout: 240_000,
  });
  running.child.stdin.end();
  const output = await running;
  const last = prepared.requests.at(-1);
  if (!last) throw new Error(`${agent.name} never asked the model\n${output.stdout}${output.stderr}`);
  return { ...last, ...output };
}
