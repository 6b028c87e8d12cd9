/** An estimate of how much of an agent's context a source's text takes. */
import { estimateTokenCount } from "tokenx";
import type { TokenCost } from "../../../schema/generated/output/offer.js";
import type { Item } from "../../formats/items/item.js";
import { isManual } from "../../tools/items/skill.js";

const cost = (always: string, onUse: string): TokenCost => ({
  always: estimateTokenCount(always),
  onUse: estimateTokenCount(onUse),
});

export const instructionsCost = (folder: string, text: string): TokenCost =>
  folder === "." ? cost(text, "") : cost("", text);

/** Tools list a name and a description for the model to choose from, and load the rest once it is chosen. */
export function itemCost(item: Item): TokenCost | undefined {
  const listed = `${item.name}: ${item.description}`;
  switch (item.kind) {
    case "skill":
      return cost(isManual(item) ? "" : listed, item.definition);
    case "rule":
      if (item.applies === "always") return cost(item.body, "");
      return cost(item.applies === "request" ? listed : "", item.body);
    case "command":
      return cost(listed, item.definition);
    case "subagent":
      return cost(listed, item.body);
    case "mcp":
    case "hook":
      return undefined;
  }
}
