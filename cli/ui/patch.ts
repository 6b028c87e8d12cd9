import { paint } from "./terminal.js";

const STYLES = { "+": "green", "-": "red", "@": "cyan" } as const;

const BINARY_DATA = /(?<=\n)index \S+\nGIT binary patch\n[^]*?\n\n/g;

export function paintPatch(patch: string): string {
  const lines = patch.replaceAll(BINARY_DATA, "The binary file differs\n").replace(/\n$/, "").split("\n");
  const painted = lines.map((line, index) => {
    const style = index < 2 ? "bold" : STYLES[line[0] as keyof typeof STYLES];
    return style ? paint(style, line) : line;
  });
  return painted.join("\n");
}
