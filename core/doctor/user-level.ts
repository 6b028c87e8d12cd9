/** The person's own items that hide the project's, whether we installed them or not. */
import fs from "node:fs";
import type { Finding } from "../../schema/generated/output.js";
import { ifPossible } from "../base/files.js";
import { count } from "../base/words.js";
import { findUserProject, type Project, readLockText } from "../install/disk/project.js";
import { tryParseLock } from "../install/disk/read-lockfile.js";
import { pathAt } from "../tools/items/paths.js";
import { HIDING_PLACES, toUserPath } from "../tools/user-level.js";
import type { CheckOutcome } from "./run-check.js";

interface NamedItem {
  readonly id: string;
  readonly tool: string;
  readonly name: string;
  readonly path: string;
  readonly text: string;
}

function findNamed(locate: (path: string) => string): NamedItem[] {
  return Object.entries(HIDING_PLACES).flatMap(([tool, places]) =>
    Object.entries(places).flatMap(([kind, place]) =>
      (ifPossible(() => fs.readdirSync(locate(place.replace(/\/\*.*/, "")))) ?? []).flatMap((entry) => {
        const name = entry.replace(/(?:\.agent)?\.md$/, "");
        const path = pathAt(place, name);
        const text = ifPossible(() => fs.readFileSync(locate(path), "utf8"));
        return text === undefined ? [] : { id: `${kind}:${name}`, tool, name, path, text };
      }),
    ),
  );
}

/** Skipped if the person has nothing that could concern the project. */
export function checkUserLevel({ root }: Project): CheckOutcome {
  const user = findUserProject();
  const lock = tryParseLock(user, readLockText(user));
  const locateOwn = (path: string): string => user.places.locate(toUserPath(path));
  const personal = root === user.root ? [] : findNamed(locateOwn);
  const findings = findNamed((path) => `${root}/${path}`).flatMap(({ id, tool, name, path, text }): Finding | [] => {
    const hiding = personal.find((one) => one.tool === tool && one.name === name && one.text !== text);
    // Skills and commands are both called by name, and of the two a skill wins.
    if (!hiding || (id.startsWith("skill:") && !hiding.id.startsWith("skill:"))) return [];
    const where = locateOwn(hiding.path);
    return {
      code: "shadowed",
      severity: "warning",
      path,
      message: `your user-level \`${hiding.id}\` hides this project's \`${id}\` from ${tool}`,
      hint: lock?.items.has(hiding.id) ? `run \`contexts remove -g ${hiding.id}\`` : `rename or delete \`${where}\``,
    };
  });
  const summary = lock ? `${count(lock.sources.size, "source")} and ${count(lock.items.size, "item")}` : "no install";
  return { summary, findings, isSkipped: !lock && findings.length === 0 };
}
