/** Takes this machine's paths, and secrets, out of data that is to be shared. */
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { mapTexts } from "../../base/records.js";
import { withoutSecrets } from "../../install/trust/secrets.js";

const ABSOLUTE = /(?:file:\/\/|(?<![\w.~/…>*-]))(?:\/[\w.-]+(?=\/)|[A-Za-z]:(?=\\))(?:[\\/][^\s\\/`'"()<>,;:]+)+/g;

/** `/home/cart/items` is a route, unless this machine has a `/home/cart`. A temporary file may be gone by now. */
function isOfThisMachine(absolute: string): boolean {
  if (!absolute.startsWith("/") || absolute.startsWith(`${os.tmpdir()}/`)) return true;
  const top = absolute.split("/", 3).join("/");
  return fs.existsSync(top.replace(/[.!?]+$/, ""));
}

function withoutPaths(text: string, labels: readonly (readonly [folder: string, label: string])[]): string {
  let plain = text;
  for (const [folder, label] of labels) {
    const [first = "", ...rest] = plain.split(folder);
    plain = first;
    // `/srv/app` is no part of `/srv/apple`, nor of `web/srv/app`.
    for (const next of rest) plain += (/[\w-]/.test(`${plain.at(-1) ?? ""}${next[0] ?? ""}`) ? folder : label) + next;
  }
  return plain.replaceAll(ABSOLUTE, (whole) => (isOfThisMachine(whole) ? `…/${path.win32.basename(whole)}` : whole));
}

/** `folders` maps absolute folders to what stands for them. */
export async function redactReport<T>(data: T, folders: ReadonlyMap<string, string>): Promise<T> {
  const labels = [[os.homedir(), "~"] as const, ...folders]
    .filter(([folder]) => folder !== path.parse(folder).root)
    .sort(([a], [b]) => b.length - a.length);
  return mapTexts(await withoutSecrets(data), (text) => withoutPaths(text, labels));
}
