/** Says what private sources leave to the team in this checkout, and how to get it back. */
import type { Finding } from "../../../schema/generated/output.js";
import { isWithin } from "../../base/paths.js";
import { append } from "../../base/records.js";
import { quoteAll } from "../../base/words.js";
import type { Lock } from "../../formats/lock/lock.js";
import { routeAt } from "../../tools/private-routes.js";
import type { Disk } from "../disk/inspect.js";
import { CONTEXTS_FOLDER } from "../disk/layout.js";
import { hasRegion, placeOf } from "../disk/output.js";
import type { Project } from "../disk/project.js";
import { findOmissions, type Omission, withOmissions } from "../disk/team-paths.js";

function causeOf({ output, cause }: Omission): string {
  const place = placeOf(output);
  if (cause === "team") return `\`${place}\` is the team's`;
  if (cause === "symlink") return `\`${place}\` lies below a symlink`;
  return `\`${cause.pattern}\` in ${cause.file}:${cause.line} would show \`${place}\` to git`;
}

function omissionFinding(omissions: readonly Omission[], team: Lock | undefined): Finding[] {
  const [first] = omissions as [Omission];
  const { output, cause } = first;
  const path = placeOf(output);
  const warn = (what: string, hint: string | undefined): Finding[] => [
    {
      code: "not-private",
      severity: "warning",
      path,
      message: `${causeOf(first)}, so ${what}`,
      hint: typeof cause === "object" ? `ignore \`${path}\` after that line, and run \`contexts install\`` : hint,
    },
  ];
  if (output.item) {
    const ids = quoteAll(new Set(omissions.flatMap((one) => one.output.item ?? [])));
    return hasRegion(output) && !team?.items.has(output.item)
      ? warn(`the tools that read it do not get the private ${ids}`, "to have it in every project, add it with `-g`")
      : warn(
          `the private ${ids} is left out there`,
          `add it again with \`--private --as ${output.item}=<name>\`, or run \`contexts remove --private ${output.item}\``,
        );
  }
  if (isWithin(CONTEXTS_FOLDER, path)) {
    const hint =
      "the team has a source of that name: `contexts remove --private` yours, and add it with another `--name`";
    return output.role === "linked" ? warn("private text links to the team's file", hint) : [];
  }
  const route = routeAt(path);
  if (!route || (route.hookedAs && team?.setup?.request.tools.includes(route.hookedAs))) return [];
  const hint = route.hookedAs
    ? `the team's \`contexts setup ${route.hookedAs}\` would pass it on when a session starts`
    : undefined;
  return warn(`${route.title} has no safe route to the private instructions`, hint);
}

/** One finding for each item that is left out, and for each settings file. */
export function omissionFindings({ team }: Project, omissions: readonly Omission[]): Finding[] {
  const groups = new Map<string, Omission[]>();
  for (const omission of omissions) {
    const { output } = omission;
    const isShared = hasRegion(output) && !team?.items.has(output.item ?? "");
    append(groups, isShared ? `${output.path} ${!output.item}` : (output.item ?? output.path), omission);
  }
  return [...groups.values()].flatMap((group) => omissionFinding(group, team));
}

export async function leaveToTeam(
  project: Project,
  disk: Disk,
  lock: Lock,
): Promise<{ lock: Lock; findings: Finding[] }> {
  const omissions = await findOmissions(project, disk, lock);
  return { lock: withOmissions(lock, omissions), findings: omissionFindings(project, omissions) };
}
