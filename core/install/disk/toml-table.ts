/** A table of a TOML file as a region. It stands in a block, and its content is the block's lines, header included. */
import { parse, stringify, TomlError } from "smol-toml";
import { eolOf, findBlocks, formatBlock, type Markers, replaceBlock } from "../../base/block.js";
import { unlessInvalid } from "../../base/error.js";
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

  /** Codex adds a table before the comments that end its file, and so inside our block. This moves such tables out. */
  function withOthersOutside(text: string): string {
    const [found] = findBlocks(path, text, markers);
    const [head = "", ...tables] = `\n${found?.body.replaceAll("\r\n", "\n") ?? ""}`.split(/^(?=\[)/m);
    const others = tables.filter((table) => unlessInvalid(() => tableIn(table) === undefined));
    if (!found || others.length === 0) return text;
    const own = [head.slice(1), ...tables.filter((table) => !others.includes(table))].join("").replace(/\n+$/, "\n");
    return replaceBlock(
      text,
      found,
      formatBlock(text, markers, own) + `\n${others.join("")}`.replaceAll("\n", eolOf(text)),
    );
  }

  /** A key after the end marker is still in this table, and would fall into another without it. */
  const isAllInBlock = (text: string): boolean => sameData(tableIn(text), tableIn(block.read(text) ?? ""));

  function editable(found: string): string {
    const text = withOthersOutside(found);
    if (isAllInBlock(text)) return text;
    throw unparsable(path, undefined, `\`[${parent}.${name}]\` has lines outside of \`${markers.begin}\``);
  }

  return {
    id: `${parent}.${name}`,
    read(found) {
      const text = withOthersOutside(found);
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
