export interface TextSegment {
  readonly kind: "prose" | "code";
  /** Code is without its fences and their indent. */
  readonly text: string;
  readonly language?: string;
}

/** A fenced block. One that is not closed runs to the end. */
const FENCED = /^( *)(`{3,}(?!`)|~{3,}(?!~))([^`\n]*)\n([^]*?)(?:^ *\2[`~]* *$|(?![^]))/gm;

/** The fenced blocks of a text and what lies around them, with LF for every line end. */
export function splitAtFences(markdown: string): TextSegment[] {
  const text = markdown.replaceAll(/\r\n?/g, "\n");
  const stretches: TextSegment[] = [];
  let from = 0;
  for (const { 0: whole, 1: indent = "", 3: info = "", 4: code = "", index } of text.matchAll(FENCED)) {
    const outdented = code.replaceAll(new RegExp(`^ {0,${indent.length}}`, "gm"), "");
    stretches.push(
      { kind: "prose", text: text.slice(from, index) },
      { kind: "code", text: outdented, language: /[\w+#-]+/.exec(info)?.[0] },
    );
    from = index + whole.length;
  }
  return [...stretches, { kind: "prose", text: text.slice(from) }];
}
