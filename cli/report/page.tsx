/** A report as one file that loads nothing. Its policy admits its own style and script, by their hashes. */
import { createHash } from "node:crypto";
import type { VNode } from "preact";
import { renderToString } from "preact-render-to-string";
import { count } from "../../core/base/words.js";
import type { RunReport } from "../../core/ops/runs/report.js";
import { revealEverywhere } from "../dashboard/page/hidden.js";
import tokens from "../dashboard/page/styles/tokens.css";
import shared from "../dashboard/page/views/runs/parts.css";
import { Figures, RunBadge } from "../dashboard/page/views/runs/parts.js";
import { LineCounts } from "./changes.js";
import type { Slide } from "./paging.js";
import own from "./slides.css";
import { slidesOf } from "./slides.js";

const STYLE = [tokens, shared, own].join("").replaceAll("\r", "");

/** Scrolling and links need no script. This adds the keys that people try on slides. */
const SCRIPT = `addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const slides = [...document.querySelectorAll(".slide")];
  const at = slides.findLastIndex((slide) => slide.getBoundingClientRect().top < innerHeight / 3);
  const to = slides[{ ArrowRight: at + 1, ArrowLeft: at - 1, Home: 0, End: slides.length - 1 }[event.key]];
  if (!to) return;
  event.preventDefault();
  to.scrollIntoView();
  history.replaceState(null, "", "#" + to.id);
});`;

const sourceOf = (text: string): string => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

const POLICY = `default-src 'none'; style-src ${sourceOf(STYLE)}; script-src ${sourceOf(SCRIPT)}; base-uri 'none'; form-action 'none'`;

function Cover({ report: { run, changes }, slides }: { report: RunReport; slides: readonly Slide[] }): VNode {
  const merged = changes.flatMap(({ repository, workers }) => {
    const files = workers.flatMap((one) => (one.merged ? one.files : []));
    return files.map((file) => ({ ...file, path: `${repository}/${file.path}` }));
  });
  const titles = slides.map(({ title }) => title);
  const decision = run.status === "denied" ? "denied" : "approved";
  const approval = run.approval && run.kind === "run" ? ` · ${decision} by ${run.approval.by}` : "";
  return (
    <section class="slide cover" id="slide-1">
      <p class="muted">
        Report of the {run.kind} <code>{run.id}</code> · {run.updatedAt.slice(0, 10)}
        {approval}
      </p>
      <h1>{run.title}</h1>
      <p class="row">
        <RunBadge {...run} />
        {merged.length > 0 && (
          <span class="muted">{count(new Set(merged.map(({ path }) => path)).size, "file")} changed</span>
        )}
        <LineCounts files={merged} />
      </p>
      <Figures run={run} />
      <nav aria-label="Slides">
        {[...new Set(titles)].map((title) => (
          <a key={title} href={`#slide-${titles.indexOf(title) + 2}`}>
            {title}
          </a>
        ))}
        <span class="keys muted">Scroll, or use ← and →</span>
      </nav>
    </section>
  );
}

function Page({ report }: { report: RunReport }): VNode {
  const { title } = report.run;
  const slides = slidesOf(report);
  return (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content={POLICY} />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{title}</title>
        <style dangerouslySetInnerHTML={{ __html: STYLE }} />
      </head>
      <body>
        <main>
          <Cover report={report} slides={slides} />
          {slides.map((slide, at) => (
            <section key={at} class="slide" id={`slide-${at + 2}`}>
              <header>
                <h2>{slide.title}</h2>
                <span class="muted">{slide.aside}</span>
              </header>
              <div class="body">{slide.content}</div>
              <footer>
                <a href="#slide-1">{title}</a>
                <span>
                  {at + 2} / {slides.length + 1}
                </span>
              </footer>
            </section>
          ))}
        </main>
        <script dangerouslySetInnerHTML={{ __html: SCRIPT }} />
      </body>
    </html>
  );
}

export function renderReport(report: RunReport): string {
  revealEverywhere();
  return `<!doctype html>\n${renderToString(<Page report={report} />)}\n`;
}
