export interface TextSegment {
  readonly kind: "prose" | "code";
  /** Code is without its fences and their indent. */
  readonly text: string;
  readonly language?: string;
}

/** A fenced block. One that is not closed runs to the end. */
const FENCED = /^( *)(`{3,}(?!`)|~{3,}(?!~))([^`\n]*)\n([^]*?)(?:^ *\2[`~]* *$|(?![^]))/gm;

export interface Fence {
  /** The span of the code, without the fences. */
  readonly start: number;
  readonly end: number;
  readonly language: string | undefined;
}

const languageOf = (info: string): string | undefined => /[\w+#-]+/.exec(info)?.[0];

/** Where the fenced blocks are in a text as it was saved. */
export function findFences(text: string): Fence[] {
  return Array.from(text.replaceAll("\t", " ").matchAll(FENCED), ({ 0: whole, 3: info = "", 4: code = "", index }) => {
    const start = index + whole.indexOf("\n") + 1;
    return { start, end: start + code.length, language: languageOf(info) };
  });
}

/** The fenced blocks of a text and what lies around them, with LF for every line end. */
export function splitAtFences(markdown: string): TextSegment[] {
  const text = markdown.replaceAll(/\r\n?/g, "\n");
  const stretches: TextSegment[] = [];
  let from = 0;
  for (const { 0: whole, 1: indent = "", 3: info = "", 4: code = "", index } of text.matchAll(FENCED)) {
    const outdented = code.replaceAll(new RegExp(`^ {0,${indent.length}}`, "gm"), "");
    stretches.push(
      { kind: "prose", text: text.slice(from, index) },
      { kind: "code", text: outdented, language: languageOf(info) },
    );
    from = index + whole.length;
  }
  return [...stretches, { kind: "prose", text: text.slice(from) }];
}
