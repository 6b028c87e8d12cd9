import type { VNode } from "preact";
import { linkWith, navigate } from "../../location.js";
import { Section } from "../../ui/parts.js";
import { LoadedText } from "./loaded-text.js";

export function PathPicker({ path }: { path?: string }): VNode {
  return (
    <label class="search">
      <input
        key={path}
        aria-label="Any path"
        placeholder="Any file or folder, then Enter"
        spellcheck={false}
        defaultValue={path}
        onKeyDown={({ key, currentTarget: { value } }) => {
          if (key === "Enter") navigate(linkWith({ target: value.trim() || ".", scope: undefined }));
        }}
      />
    </label>
  );
}

/** A path that is no target. */
export function PathPanel({ path, tool }: { path: string; tool?: string }): VNode {
  return (
    <article class="page">
      <h1>{path === "." ? "Project root" : path}</h1>
      <Section title="What an agent gets">
        <LoadedText path={path} tool={tool} />
      </Section>
    </article>
  );
}
