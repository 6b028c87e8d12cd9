/**
 * Mutual exclusion between processes. A run puts its lease, an empty folder, into a shared folder, and goes ahead if
 * it then finds no other there; else it withdraws and tries again. Of two that come at once, at least one sees the
 * other. No name is ever reused, so clearing away a dead run's lease cannot hit a new one, as it can with one lock file.
 */
import fs from "node:fs";
import { setTimeout } from "node:timers/promises";
import { onExit } from "signal-exit";
import { ContextsError, errnoOf } from "./error.js";
import { ifPossible, statOf, unlessGone } from "./files.js";
import { type LeaseExpiry, leaseName, leaseState, sweepLeases } from "./lease.js";

const LEASE_EXPIRY: LeaseExpiry = { running: 120_000, elsewhere: 10_000 };
const RENEWAL_MS = 1000;
const TIMEOUT_MS = 10 * 60_000;
const QUIET_ATTEMPTS = 10;

export interface Mutex {
  readonly folder: string;
  /** What is being held, as messages name it. */
  readonly what: string;
  readonly onWaiting?: () => void;
  /** How long to wait for another run. Default: ten minutes. */
  readonly patienceMs?: number;
}

function busyError({ what }: Mutex): ContextsError {
  return new ContextsError("busy", `another \`contexts\` is changing ${what}`, {
    hint: "run the command again when it has ended",
  });
}

function tryAcquire(folder: string, lease: string): boolean {
  try {
    fs.mkdirSync(lease, { recursive: true });
    if (sweepLeases(folder, LEASE_EXPIRY).every((name) => lease.endsWith(name))) return true;
    fs.rmdirSync(lease);
  } catch (error) {
    // A run that was leaving has removed the shared folder.
    if (errnoOf(error) !== "ENOENT") throw error;
  }
  return false;
}

export function isMutexHeld(folder: string): boolean {
  const names = unlessGone(() => fs.readdirSync(folder)) ?? [];
  return names.some((name) => leaseState(folder, name, LEASE_EXPIRY) === "live");
}

/** Runs `work` while no other run holds the folder. `assertHeld` throws if this run's lease has expired. */
export async function withMutex<T>(mutex: Mutex, work: (assertHeld: () => void) => Promise<T> | T): Promise<T> {
  const { folder, onWaiting, patienceMs = TIMEOUT_MS } = mutex;
  if (statOf(folder)?.isDirectory() === false) {
    throw new ContextsError("unsafe-path", `\`${folder}\` is a symlink or a file`, { hint: "delete it" });
  }
  let lease = `${folder}/${leaseName()}`;
  const renew = (): void => ifPossible(() => fs.utimesSync(lease, new Date(), new Date()));
  function release(): void {
    ifPossible(() => fs.rmdirSync(lease));
    ifPossible(() => fs.rmdirSync(folder));
  }
  const renewal = setInterval(renew, RENEWAL_MS).unref();
  const forgetExit = onExit(release);
  try {
    const deadline = Date.now() + patienceMs;
    for (let attempt = 0; !tryAcquire(folder, lease); attempt++) {
      if (Date.now() > deadline) throw busyError(mutex);
      if (attempt === QUIET_ATTEMPTS) onWaiting?.();
      await setTimeout(20 + Math.random() * 60);
      lease = `${folder}/${leaseName()}`;
    }
    return await work(() => {
      renew();
      if (!statOf(lease)) throw busyError(mutex);
    });
  } finally {
    clearInterval(renewal);
    forgetExit();
    release();
  }
}
