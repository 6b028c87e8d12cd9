/**
 * Each child leads a process group, so that it can be ended with all that it started. No handler runs when we are
 * killed, so one shell is told the live groups over a pipe, and ends them when the system closes that pipe.
 */
import { execFile, spawn } from "node:child_process";
import { Socket } from "node:net";
import type { Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { ifPossible } from "../../base/files.js";

export const HAS_GROUPS = process.platform !== "win32";

const GRACE_MS = 2000;
const POLL_MS = 10;

/** Prints `$groups` and the groups of all their descendants: Gemini, for one, starts a new group for each command. */
const DESCENDANT_GROUPS = `command -p ps -A -o pid= -o ppid= -o pgid= | command -p awk -v groups="$groups" '
  { parent[$1] = $2; group[$1] = $3 }
  END {
    for (n = split(groups, given); n > 0; n--) ours[given[n]]
    do {
      grew = 0
      for (pid in parent) {
        if ((group[pid] in ours) || !(parent[pid] in group) || !(group[parent[pid]] in ours)) continue
        ours[group[pid]]
        grew = 1
      }
    } while (grew)
    for (id in ours) print id
  }'`;

const WATCHDOG = `
while read -r line; do groups=$line; done
[ -n "$groups" ] || exit
family=$(${DESCENDANT_GROUPS})
signal() { for group in \${family:-$groups}; do kill -s "$1" -- "-$group"; done; }
signal TERM
command -p sleep 1
signal KILL`;

const live = new Set<number>();
let watchdog: Writable | undefined;

function startWatchdog(): Writable {
  const child = spawn("/bin/sh", ["-c", WATCHDOG], {
    cwd: "/",
    env: {},
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const forget = (): void => {
    watchdog = undefined;
  };
  child.on("error", forget).on("exit", forget).unref();
  // In Node the pipe is a socket, which would keep us running. In Bun it is a plain stream, which does not.
  if (child.stdin instanceof Socket) child.stdin.unref();
  return child.stdin.on("error", () => {});
}

function tellWatchdog(): void {
  watchdog ??= startWatchdog();
  watchdog.write(`${[...live].join(" ")}\n`);
}

/** Until `endGroup`, the group ends when this process does. */
export function watchGroup(leader: number): void {
  if (!HAS_GROUPS) return;
  live.add(leader);
  tellWatchdog();
}

/** Whether anyone was there to receive it. */
function signalGroup(leader: number, signal: NodeJS.Signals | 0): boolean {
  return ifPossible(() => process.kill(-leader, signal)) ?? false;
}

function descendantGroupsOf(leader: number): Promise<number[]> {
  return new Promise((resolve) => {
    execFile("/bin/sh", ["-c", DESCENDANT_GROUPS], { cwd: "/", env: { groups: `${leader}` } }, (_error, stdout) => {
      resolve(stdout.match(/\d+/g)?.map(Number) ?? [leader]);
    });
  });
}

export async function endGroup(leader: number, isLeaderRunning: boolean): Promise<void> {
  if (!HAS_GROUPS) {
    // Windows finds a tree through its root, whose id may be another program's once it has exited.
    const args = ["/pid", `${leader}`, "/T", "/F"];
    if (isLeaderRunning) await new Promise((resolve) => execFile("taskkill", args, { windowsHide: true }, resolve));
    return;
  }
  const family = signalGroup(leader, 0) ? await descendantGroupsOf(leader) : [];
  const deadline = performance.now() + GRACE_MS;
  let left = family.filter((group) => signalGroup(group, "SIGTERM"));
  while (left.length > 0 && performance.now() < deadline) {
    await sleep(POLL_MS);
    left = left.filter((group) => signalGroup(group, 0));
  }
  for (const group of left) signalGroup(group, "SIGKILL");
  live.delete(leader);
  tellWatchdog();
}
