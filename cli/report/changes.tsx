import type { VNode } from "preact";
import { count } from "../../core/base/words.js";
import type { RunReport } from "../../core/ops/runs/report.js";
import type { FileChange, RepositoryChanges, WorkerChanges } from "../../schema/generated/output/runs.js";
import { Badge } from "../dashboard/page/ui/parts.js";
import { Message } from "../dashboard/page/ui/text.js";
import { WebLink } from "../dashboard/page/views/runs/parts.js";
import { chunksOf, estimateLines, type Slide, type SlideBlock, toSlides } from "./paging.js";

const FILES_TOGETHER = 14;
const COLUMN_LENGTH = 55;

export function LineCounts({ files }: { files: readonly FileChange[] }): VNode | null {
  if (files.every(({ added }) => added === undefined)) return null;
  const sum = (key: "added" | "deleted"): string =>
    files.reduce((all, file) => all + (file[key] ?? 0), 0).toLocaleString("en");
  return (
    <span class="counts">
      <ins>+{sum("added")}</ins> <del>−{sum("deleted")}</del>
    </span>
  );
}

function headingOf({ repository, branch, base, shipped, pullRequest, workers }: RepositoryChanges): SlideBlock {
  const files = workers.flatMap((one) => one.files);
  const content = (
    <div class="repository">
      <h3>{repository === "." ? "This repository" : repository}</h3>
      <code class="muted grow">
        {branch} → {base}
      </code>
      {pullRequest ? <WebLink url={pullRequest}>Pull request</WebLink> : shipped && <Badge tone="good">shipped</Badge>}
      <span class="muted">{count(new Set(files.map(({ path }) => path)).size, "file")}</span>
      <LineCounts files={files} />
    </div>
  );
  return { content, lines: 2.2, leads: true };
}

function listHeight(files: readonly FileChange[]): number {
  const paths = files.map(({ path }) => path);
  return 0.85 * estimateLines(paths, COLUMN_LENGTH);
}

function blocksOf({ run }: RunReport, { worker, merged, files }: WorkerChanges): SlideBlock[] {
  const summary = run.workers.find(({ id }) => id === worker)?.result?.summary ?? "";
  return chunksOf(files, FILES_TOGETHER).map((some, at) => ({
    lines: 0.9 + Math.max(listHeight(some), 1 + (at > 0 ? 0 : estimateLines([summary], COLUMN_LENGTH))),
    content: (
      <div class="work">
        <div>
          <p class="claim">
            {worker ? <code>{worker}</code> : "Commits by people"} {!merged && <Badge tone="warn">not merged</Badge>}{" "}
            {at > 0 ? <span class="muted">continued</span> : files.length > 1 && <LineCounts files={files} />}
          </p>
          {at === 0 && (
            <p class="muted">
              <Message text={summary} />
            </p>
          )}
        </div>
        <ul>
          {some.map((file) => (
            <li key={file.path}>
              <code>{file.path}</code>
              <LineCounts files={[file]} />
            </li>
          ))}
        </ul>
      </div>
    ),
  }));
}

export function changeSlides(report: RunReport): Slide[] {
  const changed = report.changes.filter(({ workers }) => workers.length > 0);
  if (changed.length === 0) return [{ title: "Changes", content: <p class="lead muted">No file has been changed.</p> }];
  const blocks = changed.flatMap((one) => [headingOf(one), ...one.workers.flatMap((work) => blocksOf(report, work))]);
  return toSlides("Changes", blocks);
}
