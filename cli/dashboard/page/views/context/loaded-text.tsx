import type { VNode } from "preact";
import { type ApiResult, useApi } from "../../api.js";
import { linkTo } from "../../location.js";
import { Loaded, Notice } from "../../ui/feedback.js";
import { counted, formatInteger } from "../../ui/format.js";
import { Badge, ChoiceGroup } from "../../ui/parts.js";
import { Text } from "../../ui/text.js";

type Part = ApiResult<"path">["parts"][number];

function Owners({ part: { owners, scope } }: { part: Part }): VNode {
  if (owners?.length) return <span>{owners.join(", ")}</span>;
  return <span class="muted">{!scope && (owners ? "no owner" : "owner unknown")}</span>;
}

function PartCard({ part }: { part: Part }): VNode {
  const { source, path, node, scope, kind, file, importedBy, tokens, text } = part;
  return (
    <li class="card">
      <header>
        <span class="grow clip" title={`Loaded as ${file}`}>
          {source && <span class="muted">{source}:</span>}
          {node ? <a href={linkTo("tree", { node })}>{path}</a> : path}
          {importedBy && <span class="muted"> imported by {importedBy}</span>}
        </span>
        {!source && <Badge>hand-written</Badge>}
        {kind !== "instructions" && <Badge>{kind}</Badge>}
        {scope && <Badge tone="accent">{scope === "user" ? "user-level" : scope}</Badge>}
        <Owners part={part} />
        <span class="muted">{counted(tokens, "token")}</span>
      </header>
      <Text text={text} />
    </li>
  );
}

/** What one tool loads at a path, from the root down. */
export function LoadedText({ path, tool }: { path: string; tool?: string }): VNode {
  return (
    <Loaded answer={useApi("path", { path, tool })}>
      {({ tool: chosen, tools, parts, findings }) => (
        <div class="loaded">
          <ChoiceGroup
            label="Tool"
            param="tool"
            chosen={chosen}
            choices={tools.map(({ name, tokens }) => [name, `${name} ${formatInteger(tokens)}`])}
          />
          {findings.map(({ message, hint }) => (
            <Notice key={message} tone="warn" message={message} hint={hint} />
          ))}
          {parts.length === 0 && <p class="muted">This tool loads nothing here.</p>}
          <ol aria-label="Loaded text">
            {parts.map((part) => (
              <PartCard key={`${part.kind} ${part.file}:${part.line}`} part={part} />
            ))}
          </ol>
        </div>
      )}
    </Loaded>
  );
}
