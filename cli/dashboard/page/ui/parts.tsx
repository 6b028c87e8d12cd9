/** Small pieces that every view is made of. */
import type { ComponentChildren, RenderableProps, VNode } from "preact";
import { linkWith } from "../location.js";
import type { Tone } from "./feedback.js";

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ComponentChildren }): VNode {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function Section(props: { title: string; aside?: ComponentChildren; children: ComponentChildren }): VNode {
  return (
    <section class="section">
      <header>
        <h3>{props.title}</h3>
        {props.aside && <div class="muted">{props.aside}</div>}
      </header>
      {props.children}
    </section>
  );
}

/** A list beside what is chosen in it. A narrow window shows one of them: the second once `back` leads to the first. */
export function Split(props: { side: ComponentChildren; back?: string; children: ComponentChildren }): VNode {
  return (
    <div class={`split ${props.back ? "chosen" : ""}`}>
      <div class="side">{props.side}</div>
      <div class="detail">
        <a class="back" href={props.back}>
          ← Back
        </a>
        {props.children}
      </div>
    </div>
  );
}

/** `/` focuses it, and the down arrow leaves it for the list that it filters. */
export function Search(props: { label: string; value: string; onChange: (value: string) => void }): VNode {
  return (
    <label class="search">
      <input
        type="search"
        aria-label={props.label}
        placeholder={props.label}
        spellcheck={false}
        value={props.value}
        onInput={({ currentTarget }) => props.onChange(currentTarget.value)}
        onKeyDown={(event) => {
          if (event.key !== "ArrowDown" && event.key !== "Enter") return;
          event.preventDefault();
          document.querySelector<HTMLElement>("[role=listbox]")?.focus();
        }}
      />
      <kbd>/</kbd>
    </label>
  );
}

/** A few values of one parameter of the address, side by side. */
export function ChoiceGroup(props: {
  label: string;
  param: string;
  chosen: string | undefined;
  choices: readonly (readonly [value: string | undefined, title: string])[];
}): VNode {
  return (
    <nav class="choices" aria-label={props.label}>
      {props.choices.map(([value, title]) => (
        <a key={value} href={linkWith({ [props.param]: value })} aria-current={value === props.chosen}>
          {title}
        </a>
      ))}
    </nav>
  );
}

export function Patterns(props: { patterns: readonly string[]; class?: string }): VNode {
  return (
    <div class={props.class ?? "row patterns"}>
      {props.patterns.map((pattern) => (
        <code key={pattern}>{pattern}</code>
      ))}
    </div>
  );
}

/** Sets a parameter of the address to `value`, or clears it if that is already chosen. */
export function FilterChip(props: RenderableProps<{ param: string; value: string; chosen?: string }>): VNode {
  const isChosen = props.value === props.chosen;
  return (
    <a class="chip" href={linkWith({ [props.param]: isChosen ? undefined : props.value })} aria-current={isChosen}>
      {props.children}
    </a>
  );
}
