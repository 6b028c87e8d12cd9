import { itemId } from "../../../core/formats/items/item-id.js";
import { withScope } from "../../ui/scope.js";
import { table } from "../../ui/table.js";
import { statusIfInstalled } from "../installed.js";
import { defineTool } from "../tool.js";

export default defineTool({
  title: "Installed items",
  description:
    "The skills, rules, commands, subagents, MCP servers and hooks that the project installs, each with its source, " +
    "its state and where it lies. One that is `held` waits for a person's approval. Uses no network.",
  input: {},
  async run(_input, { session }) {
    const items = (await statusIfInstalled(session))?.items ?? [];
    const rows = items.map((item) => [withScope(itemId(item), item), item.source, item.state, item.outputs[0] ?? ""]);
    return [rows.length > 0 ? table([["ITEM", "SOURCE", "STATE", "PATH"], ...rows]) : "No item is installed"];
  },
});
