import { statusLines } from "../../ui/status.js";
import { statusIfInstalled } from "../installed.js";
import { defineTool } from "../tool.js";

export default defineTool({
  title: "Drift of the installed context",
  description:
    "Whether the installed instruction files and items still match the lock. Lists those that are edited, missing or out of " +
    "date, with the command that repairs each. Uses no network.",
  input: {},
  async run(_input, { session }) {
    const status = await statusIfInstalled(session);
    return [status ? statusLines(status) : "Nothing is installed, so nothing can drift. CODEOWNERS gives the owners"];
  },
});
