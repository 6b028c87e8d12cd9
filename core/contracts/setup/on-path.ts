import type { Finding } from "../../../schema/generated/output.js";
import { isOnPath } from "../../base/on-path.js";

const NOT_ON_PATH: Finding = {
  code: "not-on-path",
  severity: "warning",
  message: "`contexts` is not on the PATH, so the hooks check nothing and the MCP server does not start",
  hint: "install it with `npm install -g`, as its README shows",
};

export function notOnPathFindings(): Finding[] {
  return isOnPath("contexts", process.env) ? [] : [NOT_ON_PATH];
}
