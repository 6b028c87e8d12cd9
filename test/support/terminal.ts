import { spawn, spawnSync } from "node:child_process";
import { type Folder, SHELL_COMMAND } from "./sandbox.js";

export const hasScript = spawnSync("script", ["--version"], { encoding: "utf8" }).stdout?.includes("util-linux");

/** Runs a command in a pseudo-terminal, and types each answer once its question shows. */
export function converse(project: Folder, command: string, answers: Record<string, string>) {
  const line = `stty cols 100 rows 40; exec ${SHELL_COMMAND} ${command}`;
  const env = { ...project.env, TERM: "xterm" };
  const child = spawn("script", ["-qec", line, "/dev/null"], { cwd: project.root, env });
  const open = Object.entries(answers);
  let screen = "";
  child.stdout.setEncoding("utf8").on("data", (text) => {
    screen += text;
    if (open[0] && screen.includes(open[0][0])) child.stdin.write(open.shift()?.[1]);
  });
  return new Promise<{ code: number | null; screen: string; showsCursor: boolean }>((resolve) =>
    child.on("close", (code) =>
      resolve({ code, screen, showsCursor: screen.lastIndexOf("\u001b[?25h") > screen.lastIndexOf("\u001b[?25l") }),
    ),
  );
}
