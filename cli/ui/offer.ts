/** What a source offers, as a list and as the options of a picker. */
import { oneLine } from "../../core/base/one-line.js";
import { count, quoteAll, shortCommit } from "../../core/base/words.js";
import { itemId } from "../../core/formats/items/item-id.js";
import type { OfferedItem, OfferedPlugin, OfferResult, TokenCost } from "../../schema/generated/output/offer.js";
import { runLines } from "./items.js";
import { type PickerOption, searchAndPick } from "./prompts.js";
import { table } from "./table.js";
import { paint } from "./terminal.js";

/** Up to this many, a person can read all in the summary of `add`. */
const FEW = 10;
const EVERYTHING = "*";

function summary(description: string, most = 80): string {
  const characters = [...new Intl.Segmenter().segment(oneLine(description).slice(0, most * 2))];
  const shown = characters.slice(0, most).map(({ segment }) => segment);
  return characters.length > most ? `${shown.slice(0, -1).join("").trimEnd()}…` : shown.join("");
}

const costCells = (tokens: TokenCost | undefined): string[] =>
  tokens ? [String(tokens.always), String(tokens.onUse)] : ["-", "-"];

function section(head: readonly string[], rows: readonly string[][], below: readonly string[][] = []): string[] {
  const [title = "", ...lines] = table([head, ...rows]);
  if (lines.length === 0) return [];
  return ["", paint("bold", title), ...lines.flatMap((line, index) => [line, ...(below[index] ?? [])])];
}

function detailLines({ runs, fault }: OfferedItem): string[] {
  if (fault !== undefined) return [`  ${paint("red", "cannot be installed:")} ${oneLine(fault)}`];
  return runs.length > 0 ? [`  ${paint("yellow", "runs, once approved:")}`, ...runLines(runs, "    ")] : [];
}

const contentsOf = ({ url, items }: OfferedPlugin): string =>
  url === undefined ? count(items.length, "item") : `in ${oneLine(url)}`;

export function offerLines({ source, instructions, items, plugins, requires }: OfferResult): string[] {
  const { name, url, commit, resolved, tags } = source;
  const heading = [paint("bold", name), url, commit && shortCommit(commit), resolved && `(${resolved})`];
  const always = [...instructions, ...items].reduce((sum, { tokens }) => sum + (tokens?.always ?? 0), 0);
  const counts = [
    ...(instructions.length > 0 ? [`instructions for ${count(instructions.length, "folder")}`] : []),
    ...(items.length > 0 || instructions.length === 0 ? [count(items.length, "item")] : []),
  ];
  return [
    heading.filter(Boolean).join(" "),
    ...(tags.length > 0 ? [`Tags: ${quoteAll(tags, 20)}`] : []),
    ...section(
      ["INSTRUCTIONS", "ALWAYS", "ON USE", "FILES"],
      instructions.map(({ folder, tokens, files }) => [
        oneLine(folder),
        ...costCells(tokens),
        oneLine(files.join(", ")),
      ]),
    ),
    ...section(
      ["ITEM", "ALWAYS", "ON USE", "DESCRIPTION"],
      items.map((item) => [itemId(item), ...costCells(item.tokens), summary(item.description)]),
      items.map(detailLines),
    ),
    ...section(
      ["PLUGIN", "CONTENTS", "DESCRIPTION"],
      plugins.map((plugin) => [`plugin:${oneLine(plugin.name)}`, contentsOf(plugin), summary(plugin.description)]),
    ),
    ...section(
      ["REQUIRES", "URL"],
      requires.map((other) => [other.name, oneLine(other.url)]),
    ),
    "",
    `Offers ${counts.join(" and ")}, with about ${count(always, "token")} always loaded`,
  ];
}

function itemOption(item: OfferedItem): PickerOption {
  const { runs, fault, description } = item;
  const hint = `${runs.length > 0 ? "needs approval; " : ""}${description}`;
  const label = fault === undefined ? itemId(item) : `${itemId(item)} (cannot be installed)`;
  return { value: itemId(item), label, hint: summary(hint, 50), keywords: description, disabled: fault !== undefined };
}

function pluginOption(plugin: OfferedPlugin): PickerOption {
  const { name, description, items } = plugin;
  const [label, keywords] = [`plugin:${oneLine(name)} (${contentsOf(plugin)})`, [description, ...items].join(" ")];
  return { value: `plugin:${name}`, label, hint: summary(description, 40), keywords };
}

/** The entries for `only`. None stands for all, and is the answer for a small source, where nobody is asked. */
export async function askForItems({ source, instructions, items, plugins, requires }: OfferResult): Promise<string[]> {
  const offered = plugins.length > FEW ? plugins : plugins.filter(({ url }) => url !== undefined);
  if (items.length + offered.length <= FEW) return [];
  const inPlugins = new Set(offered.flatMap((plugin) => plugin.items));
  const hasInstructions = instructions.length + requires.length > 0;
  const chosen = await searchAndPick(
    `What do you want of \`${source.name}\`?`,
    [
      { value: EVERYTHING, label: "Everything", hint: "`update` then brings new items too" },
      ...(hasInstructions ? [{ value: "instructions", label: "instructions" }] : []),
      ...offered.map(pluginOption),
      ...items.filter((item) => !inPlugins.has(itemId(item))).map(itemOption),
    ],
    hasInstructions ? ["instructions"] : [],
  );
  return chosen.includes(EVERYTHING) ? [] : chosen;
}
