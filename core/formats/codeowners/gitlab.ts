/** A CODEOWNERS file as GitLab reads it: each section gives a file owners of its own. */
import { getOrAdd } from "../../base/records.js";
import { SECTION_HEADING } from "./file.js";
import { parseGitLabPattern } from "./pattern.js";
import type { OwnerRule, ParsedRules } from "./rules.js";

const OWNER = /^(?:@@(?:developer|maintainer|owner)s?|@\w[\w.-]*(?:\/\w[\w.-]*)*|[^@\s]+@[\w-]+(?:\.[\w-]+)+)$/i;

/** Any other word is passed over, a `#` too: GitLab has no comments at the end of a line. */
function ownersIn(text = ""): string[] {
  return text.split(/[\s,]+/).flatMap((word) => (OWNER.test(word) ? word.replace(/^@+/, "") : []));
}

export function parseGitLabRules(lines: readonly string[]): ParsedRules {
  const [rules, invalid]: [OwnerRule[], number[]] = [[], []];
  const sections = new Map<string, { name: string; optional: boolean }>();
  let section: OwnerRule["section"];
  let defaults: string[] = [];
  for (const [index, line] of lines.map((one) => one.trim()).entries()) {
    if (line === "" || line.startsWith("#")) continue;
    const [, caret, name, headingOwners] = SECTION_HEADING.exec(line) ?? [];
    if (name !== undefined) {
      // Sections of one name are one section, which is optional only if each of its headings says so.
      const merged = getOrAdd(sections, name.toLowerCase(), () => ({ name, optional: true }));
      merged.optional &&= caret !== undefined;
      [section, defaults] = [merged, ownersIn(headingOwners)];
      continue;
    }
    const [, bang, written = "", rest] = /^(!)?((?:\\.|\S)*)(.*)$/s.exec(line) ?? [];
    // A heading that cannot be read is no path either.
    const pattern = /^$|^\^?\[/.test(written) ? undefined : parseGitLabPattern(written);
    const owners = rest ? ownersIn(rest) : defaults;
    if (!pattern) invalid.push(index);
    else if (bang) rules.push({ index, written: `!${written}`, pattern, owners: [], section, excludes: true });
    else rules.push({ index, written, pattern, owners, section });
  }
  return { rules, invalid };
}
