/** The repositories and settings of a context-first-agents-cli workspace. Keys that we have no use for are that tool's business. */
import { findNodeAtLocation, getNodeValue } from "jsonc-parser/lib/esm/main.js";
import type { OrchestrationSection, RepositorySection } from "../../../schema/generated/manifest.js";
import validate from "../../../schema/generated/validate-manifest.cjs";
import { byPosition, lineAt, type Problem, rejectProblems } from "../../base/error.js";
import { parseJsonTree } from "../../base/jsonc.js";
import type { KeyPath } from "../../base/key-path.js";
import { type ListedRepository, readRepositories } from "../../formats/manifest/repositories.js";
import { toProblem } from "../../formats/manifest/schema-problems.js";

type Entry = Readonly<Record<string, unknown>>;

const REPOSITORY_KEYS = ["path", "url", "role", "mainBranch", "dependsOn", "hints", "context"];
const SETTINGS = ["riskSignals", "indexes", "maxFilesPerWorker", "maxFixRounds", "agentModel", "agentEffort"];

function pick(entry: Entry | undefined, keys: readonly string[]): Entry {
  return Object.fromEntries(keys.flatMap((key) => ((entry?.[key] ?? "") === "" ? [] : [[key, entry?.[key]]])));
}

function toSection(entry: Entry): RepositorySection {
  return pick({ ...entry, test: entry.testCommand }, [...REPOSITORY_KEYS, "test"]);
}

function toSettings(entry: Entry | undefined): OrchestrationSection {
  return { ...pick(entry, SETTINGS), ...pick(entry?.parallelism as Entry, ["maxWorkers", "maxPerRepository"]) };
}

export function parseContextManifest(
  file: string,
  text: string,
): { repositories: ListedRepository[]; orchestration: OrchestrationSection } {
  const tree = parseJsonTree({ path: file, text });
  const list = findNodeAtLocation(tree, ["repositories"]);
  const problems: Problem[] = [];
  const locationOf = (node = tree): Pick<Problem, "file" | "line"> => ({ file, line: lineAt(text, node.offset) });
  if (list && list.type !== "array") problems.push({ ...locationOf(list), message: "`repositories` must be a list" });

  const entries = new Map<string, typeof tree>();
  for (const entry of list?.type === "array" ? (list.children ?? []) : []) {
    const id: unknown = findNodeAtLocation(entry, ["id"])?.value;
    if (typeof id !== "string" || id === "") {
      problems.push({ ...locationOf(entry), message: "a repository needs an `id`" });
    } else if (entries.has(id)) {
      problems.push({ ...locationOf(entry), message: `\`${id}\` appears twice`, hint: "keep one" });
    } else entries.set(id, entry);
  }
  function locate([id, key = "id"]: KeyPath): Pick<Problem, "file" | "line"> {
    const entry = entries.get(String(id));
    return locationOf((entry && findNodeAtLocation(entry, [key])) ?? entry);
  }

  const section = Object.fromEntries([...entries].map(([id, entry]) => [id, toSection(getNodeValue(entry))]));
  const settings = findNodeAtLocation(tree, ["orchestration"]);
  const orchestration = toSettings(settings && getNodeValue(settings));
  const errors = validate({ repositories: section, orchestration }) ? [] : (validate.errors ?? []);
  const locateAny = ([part, ...keys]: KeyPath): Pick<Problem, "file" | "line"> =>
    part === "repositories" ? locate(keys) : locationOf(settings);
  problems.push(...errors.map((error) => toProblem({ locate: locateAny }, error)));
  const repositories = readRepositories(errors.length > 0 ? {} : section, (keys, message, hint) => {
    problems.push({ ...locate(keys), message, hint });
  });
  rejectProblems("invalid-manifest", problems.sort(byPosition));
  return { repositories, orchestration };
}
