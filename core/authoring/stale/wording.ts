/** The English signs that a text does not claim that something exists. They matter only where history is silent. */

const HYPOTHETICAL = new RegExp(
  [
    // An example.
    "e\\.g\\b|\\b(?:examples?|for instance|such as|like|say|imagine|suppose|would|might|good|bad|wrong)\\b|[→❌✅]|->",
    // Something yet to be made.
    "\\b(?:creat(?:e[sd]?|ing)|add(?:s|ing)?|new|generat\\w+|writ(?:es?|ten|ing)|save[sd]?|outputs?|emits?|produces?)\\b",
    // Something that may be absent.
    "\\b(?:if|optional(?:ly)?|unless|when present|exists?|(?:git)?ignored|untracked)\\b",
    // Something that is known to be absent, or to be elsewhere.
    "\\b(?:no|not|never|don't|avoid|instead of|removed|deleted|former(?:ly)?|previously|old|legacy|renamed|upstream)\\b",
    "\\b(?:that|other|another|separate|sibling|their|your|user's|target) (?:repo|project|app)|\\b(?:in|of|from) the \\S* ?repo",
  ].join("|"),
  "i",
);

const PLACEHOLDER =
  /(?:^|[/_.:-])(?:foo|bar|baz|my|your|some|specific|example|xxx+|xyz|name|path\/to)(?=$|[/_.:-])|(?:^|\/)(?:[Mm]y[A-Z]|Foo|[a-zA-Z]\.\w+$)|(?:[a-z]H|[_-]h)ere\b|XX|YYYY|NNN|[$[]/;

export const isHypothetical = (sentence: string): boolean => HYPOTHETICAL.test(sentence);

export const isPlaceholder = (name: string): boolean => PLACEHOLDER.test(name);

/** The sentence or table row around a place, without its code and paths, whose words say nothing about the sentence. */
export function sentenceAt(text: string, start: number, end: number): string {
  const before = text
    .slice(Math.max(0, start - 400), start)
    .split(/(?<!e\.g|i\.e)[.!?]\s+(?=[A-Z])|\n\s*(?:\n|[-*|#]|\d+\.)/);
  const [after] = text.slice(end, end + 400).split(/[.!?]\s|\n/);
  return `${before.at(-1)} ${after}`.replaceAll(/`[^`\n]*`|\]\([^)]*\)|[\w@.-]*\/[\w./-]*\.\w+/g, "");
}
