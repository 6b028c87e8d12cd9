import type { Region } from "./region.js";

const withoutSpace = (text: string): string => text.replaceAll(/\s/g, "");

/**
 * For a kind of file that is never empty, such as JSON or a script. A new file starts as `blank`, and one that is left
 * with no more than that has no reason to exist.
 */
export function withBlank(region: Region, blank: string): Region {
  const orBlank = (text: string): string => (text.trim() === "" ? blank : text);
  return {
    id: region.id,
    read: (text) => region.read(orBlank(text)),
    write: (text, content) => region.write(orBlank(text), content),
    remove(text) {
      if (region.read(orBlank(text)) === undefined) return text;
      const rest = region.remove(text);
      return rest === undefined || withoutSpace(rest) === withoutSpace(blank) ? undefined : rest;
    },
  };
}
