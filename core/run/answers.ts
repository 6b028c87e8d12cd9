/** Questions and answers in words, for prompts, the terminal and the pages. */
import type { Additions, Decision } from "../../schema/generated/run.js";

export function describeAdditions(additions: Additions | undefined): string[] {
  if (!additions) return [];
  return [
    `It may write ${additions.allow.map((pattern) => `\`${pattern}\``).join(", ") || "nothing"}`,
    ...additions.commands.map((command) => `It adds the command \`${command}\``),
  ];
}

export function describeAnswer({ need, worker, gate, by, answer, question, text }: Decision): string {
  const asked = question === undefined ? "" : `\`${worker ?? gate ?? need}\`: ${question}\n`;
  const subject = question === undefined && answer !== "answered" ? ` \`${need}\`` : "";
  return `${asked}${by} ${answer}${subject}${text ? `: ${text}` : ""}`;
}
