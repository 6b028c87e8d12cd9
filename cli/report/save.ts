import fs from "node:fs";
import path from "node:path";
import { ContextsError } from "../../core/base/error.js";
import { isFolder, replaceFile, statOf } from "../../core/base/files.js";
import { sha256 } from "../../core/base/hash.js";
import { runsReport } from "../../core/ops/runs/report.js";
import type { OneRunOptions } from "../../core/work/execution/options.js";
import type { SavedReport } from "../../schema/generated/output/runs.js";
import { renderReport } from "./page.js";

type SaveOptions = OneRunOptions & { readonly out?: string; readonly dryRun?: boolean };

/** The last line tells a report of ours from any other file, and from a report that someone has edited. */
const withChecksum = (html: string): string => `${html}<!-- contexts report ${sha256(html)} -->\n`;

function isUntouchedReport(file: string): boolean {
  const text = fs.readFileSync(file, "utf8").replaceAll("\r\n", "\n");
  return text === withChecksum(text.slice(0, text.lastIndexOf("<!--")));
}

function refuseToOverwrite(file: string): void {
  const found = statOf(file);
  if (!found || (found.isFile() && isUntouchedReport(file))) return;
  const hint = "name another file with `--out`";
  if (isFolder(file)) throw new ContextsError("usage", `\`${file}\` is a folder`, { hint });
  throw new ContextsError("edited", `\`${file}\` is not an earlier report, or was edited since`, { hint });
}

export async function saveReport(options: SaveOptions): Promise<SavedReport> {
  const { cwd = ".", out, dryRun = false } = options;
  const report = await runsReport(options);
  const file = out === undefined ? path.join(report.folder, "report.html") : path.resolve(cwd, out);
  refuseToOverwrite(file);
  if (!dryRun) {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    replaceFile(file, withChecksum(renderReport(report).replaceAll(/\r\n?/g, "\n")));
  }
  return { id: report.run.id, file, applied: !dryRun, changes: [...report.changes] };
}
