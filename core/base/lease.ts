/** Names for what a run leaves on disk while it works, from which others can tell that it has died. */
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { hostname } from "node:os";
import { errnoOf } from "./error.js";
import { statOf } from "./files.js";
import { sha256 } from "./hash.js";

export const LEASE_NAME = /^contexts-([\da-f]{8})-(\d+)-[\da-f]{8}$/;
const PID_NAMESPACE = "/proc/self/ns/pid";

/** How long a lease lasts without being touched, in milliseconds. */
export interface LeaseExpiry {
  /** While its process id is in use here, perhaps by another program by now. */
  readonly running: number;
  /** If it was made on another machine or in another container, whose processes we cannot see. */
  readonly elsewhere: number;
}

let machine: string | undefined;

function thisMachine(): string {
  machine ??= sha256(hostname() + (statOf(PID_NAMESPACE) ? fs.readlinkSync(PID_NAMESPACE) : "")).slice(0, 8);
  return machine;
}

export function leaseName(): string {
  return `contexts-${thisMachine()}-${process.pid}-${randomUUID().slice(0, 8)}`;
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errnoOf(error) === "EPERM";
  }
}

/** `undefined` for a name that is not a lease's. */
export function leaseState(folder: string, name: string, expiry: LeaseExpiry): "live" | "abandoned" | undefined {
  const [, where, pid] = LEASE_NAME.exec(name) ?? [];
  const stats = where && statOf(`${folder}/${name}`);
  if (!stats) return undefined;
  const age = Date.now() - stats.mtimeMs;
  const isLive = where === thisMachine() ? age < expiry.running && isRunning(Number(pid)) : age < expiry.elsewhere;
  return isLive ? "live" : "abandoned";
}

/** Deletes the abandoned leases in a folder, and returns the others. */
export function sweepLeases(folder: string, expiry: LeaseExpiry): string[] {
  return fs.readdirSync(folder).filter((name) => {
    const state = leaseState(folder, name, expiry);
    if (state === "abandoned") fs.rmSync(`${folder}/${name}`, { recursive: true, force: true });
    return state === "live";
  });
}
