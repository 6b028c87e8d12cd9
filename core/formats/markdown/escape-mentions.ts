export const WORD_JOINER = "\u2060";

/** Text that pings nobody and closes no issue. A code block is not enough: a squash merge copies it into a commit. */
export function escapeMentions(text: string, most = Number.POSITIVE_INFINITY): string {
  const plain = text.replaceAll(/[^\P{Cc}\n]|[\u202a-\u202e\u2066-\u2069]/gu, " ");
  const characters = Array.from(
    plain.replaceAll(/@(?=\w)|(?:#|\bGH-|\/(?:issues|pull)\/)(?=\d)/gi, `$&${WORD_JOINER}`),
  );
  return characters.slice(0, most).join("") + (characters.length > most ? "…" : "");
}
