import { paint } from "./terminal.js";

const STYLES = { "+": "green", "-": "red", "@": "cyan" } as const;

export function paintPatch(patch: string): string {
  const lines = patch.replace(/\n$/, "").split("\n");
  const painted = lines.map((line, index) => {
    const style = index < 2 ? "bold" : STYLES[line[0] as keyof typeof STYLES];
    return style ? paint(style, line) : line;
  });
  return painted.join("\n");
}
