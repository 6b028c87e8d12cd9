/** Commands that name a script, a target, a recipe or a task which no file defines. */
import { unlessInvalid } from "../../base/error.js";
import { chainTo, isWithin, joinPath, parentOf } from "../../base/paths.js";
import { definitionsOf, RUNNER_FILES, type Runner } from "../../formats/scripts/definitions.js";
import type { CommandMention } from "./mentions.js";
import { openScriptFiles, type Place, type ScriptFiles } from "./script-files.js";
import { keepStale, type Mentioned, type Removal, type Repo, type Suspect } from "./suspect.js";

interface Missing extends Suspect {
  readonly mention: CommandMention;
  readonly places: readonly Place[];
}

const NOUNS: Readonly<Record<Runner, string>> = { npm: "script", make: "target", just: "recipe", task: "task" };
const NAME = /^[a-z][\w-]*(?:[:.]+[\w-]+)*$/i;
/** No program is called like this. */
const SCRIPT_NAME = /:|^(?:build|clean|dev|fix|format|lint|start|test|type-?check|watch)(?:$|-(?!staged))/;

/** Where the runner has no file at all, only history can tell that one was deleted. */
function withoutFile({ text, mention }: Mentioned<CommandMention>): Missing {
  const { runner, name } = mention.invocation;
  const files = chainTo(text.folder).flatMap((folder) => RUNNER_FILES[runner].map((file) => joinPath(folder, file)));
  const message = `no file defines the ${NOUNS[runner]} \`${name}\``;
  return { text, mention, message, isCertain: false, places: files.map((file) => ({ file, name })) };
}

function asMissing({ snapshot }: Repo, files: ScriptFiles, { text, mention }: Mentioned<CommandMention>): Missing[] {
  const { invocation } = mention;
  const { runner, name, folder, workspace, mayBeProgram } = invocation;
  // Make builds a file by its built-in rules, and has nothing to do for one that exists.
  const mayBeFile = runner === "make" && (name.includes(".") || snapshot.has(name));
  if (!NAME.test(name) || mayBeFile) return [];
  if (files.all(runner).length === 0) return [withoutFile({ text, mention })];
  const meant = files.meantBy(invocation, text.folder);
  const searches = meant.map((file) => files.lacking(invocation, file));
  if (meant.length === 0 || searches.includes(undefined) || (mayBeProgram && files.mayProvide(name))) return [];
  // The reader may be meant to stand in another package.
  const others = folder === undefined && workspace === undefined ? files.all(runner) : [];
  const isElsewhere = others.some((file) => isWithin(text.folder, parentOf(file)) && !files.lacking(invocation, file));
  const isGeneric = text.isItem && text.origin?.isShared;
  const isCertain = mention.isClaim && !isElsewhere && !isGeneric && (!mayBeProgram || SCRIPT_NAME.test(name));
  const places = searches.flatMap((searched) => searched ?? []);
  // In `just db seed`, what is missing is the recipe `seed` of the module `db`.
  const shown = (runner === "just" && searches[0]?.findLast((place) => place.name !== name)) || {
    file: meant[0],
    name,
  };
  const message = `\`${shown.file}\` has no ${NOUNS[runner]} \`${shown.name}\``;
  return [{ text, mention, message, isCertain, places }];
}

/** A script was renamed if exactly one new name runs what it ran. */
function removalBetween(
  runner: Runner,
  name: string,
  earlier: string,
  later: string,
): Omit<Removal, "commit"> | undefined {
  const [before, after] = [definitionsOf(runner, earlier).scripts, definitionsOf(runner, later).scripts];
  if (!before.has(name) || after.has(name)) return undefined;
  const heirs = [...after].filter(([other, body]) => !before.has(other) && body === before.get(name));
  return { from: name, to: heirs.length === 1 ? heirs[0]?.[0] : undefined };
}

interface FileChange {
  readonly commit?: string;
  readonly file: string;
  readonly earlier: string;
  readonly later: string;
}

/** The changes to these files that touch a line with one of the names, newest first, from the uncommitted one on. */
async function findChanges({ history, snapshot }: Repo, places: readonly Place[]): Promise<FileChange[]> {
  const files = [...new Set(places.map(({ file }) => file))];
  const names = [...new Set(places.map(({ name }) => name))].filter((name) => NAME.test(name)).join("|");
  const pickaxe = `-G(^|[{,])[[:space:]]*(alias )?["'@]?(${names})["' :]`;
  const commits = await history.log([
    "--name-status",
    "--no-renames",
    pickaxe,
    "--",
    ...files.map((file) => `:(literal)${file}`),
  ]);
  const touched = commits.flatMap(({ id, touches }) => touches.map(({ path }) => ({ commit: id, file: path })));
  const [atHead, earlier, later] = await Promise.all([
    history.read(files.map((file) => ["HEAD", file])),
    history.read(touched.map(({ commit, file }) => [`${commit}^`, file])),
    history.read(touched.map(({ commit, file }) => [commit, file])),
  ]);
  return [
    ...files.map((file, index) => ({
      file,
      earlier: atHead[index] ?? "",
      later: unlessInvalid(() => snapshot.read(file).toString()) ?? "",
    })),
    ...touched.map((change, index) => ({ ...change, earlier: earlier[index] ?? "", later: later[index] ?? "" })),
  ];
}

function withRemoval(files: ScriptFiles, changes: readonly FileChange[], missing: Missing): Missing {
  const { invocation } = missing.mention;
  for (const { commit, file, earlier, later } of changes) {
    const name = missing.places.find((place) => place.file === file)?.name;
    const removal = name && removalBetween(invocation.runner, name, earlier, later);
    if (!removal) continue;
    const to =
      removal.to && !files.lacking({ ...invocation, name: removal.to, rest: [] }, file) ? removal.to : undefined;
    // `npm test` would become a command that npm does not have.
    const isShorthand = invocation.runner === "npm" && name === "test" && invocation.mayBeProgram === undefined;
    const canFollow = to !== undefined && invocation.name.endsWith(name) && !isShorthand;
    const replacement = canFollow ? invocation.name.slice(0, -name.length) + to : undefined;
    return { ...missing, removal: { commit, from: name, to }, replacement };
  }
  return missing;
}

export async function findStaleCommands(repo: Repo, named: readonly Mentioned<CommandMention>[]): Promise<Suspect[]> {
  const files = openScriptFiles(repo.snapshot);
  const missing = named.flatMap((one) => asMissing(repo, files, one));
  if (missing.length === 0) return [];
  const changes = await findChanges(
    repo,
    missing.flatMap(({ places }) => places),
  );
  return keepStale(
    repo.history,
    missing.map((one) => withRemoval(files, changes, one)),
  );
}
