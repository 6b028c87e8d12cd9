/** A table of a TOML file as a region. It stands in a block, and its content is the block's lines, header included. */
import { parse, stringify, TomlError } from "smol-toml";
import type { Markers } from "../../base/block.js";
import { unparsable } from "../../base/jsonc.js";
import { getOwn, sameData } from "../../base/records.js";
import { withoutBom } from "../../base/text.js";
import { lineBlock, type Region, withBlank } from "./region.js";

/** The table `[parent.name]`. */
export function tomlTable(path: string, [parent, name]: readonly [string, string], markers: Markers): Region {
  const block = withBlank(lineBlock(path, markers), "");

  function tableIn(text: string, problem = "not valid TOML"): unknown {
    try {
      const tables = parse(withoutBom(text), { integersAsBigInt: "asNeeded" });
      return getOwn(getOwn(tables, parent) as Record<string, unknown> | undefined, name);
    } catch (error) {
      if (!(error instanceof TomlError)) throw error;
      throw unparsable(path, error.line, problem);
    }
  }

  /** A key after the end marker is still in this table, and would fall into another without it. */
  const isAllInBlock = (text: string): boolean => sameData(tableIn(text), tableIn(block.read(text) ?? ""));

  function editable(text: string): string {
    if (isAllInBlock(text)) return text;
    throw unparsable(path, undefined, `\`[${parent}.${name}]\` has lines outside of \`${markers.begin}\``);
  }

  return {
    id: `${parent}.${name}`,
    read(text) {
      if (isAllInBlock(text)) return block.read(text);
      return `# Not all in the block:\n${stringify({ [parent]: { [name]: tableIn(text) } })}\n`;
    },
    write(text, content) {
      const written = block.write(editable(text), content);
      tableIn(written, `\`${parent}\` cannot take another entry; write it as \`[${parent}.NAME]\` tables`);
      return written;
    },
    remove: (text) => block.remove(editable(text)),
  };
}
