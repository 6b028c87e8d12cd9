/** Who owns a new tree. */
import { ContextsError } from "../../base/error.js";
import { ANYONE } from "../../contracts/policy/agents.js";
import { canOwnCode } from "../../formats/codeowners/rules.js";
import { readConfig } from "../../sources/git/checkout.js";

const GITHUB_NOREPLY = /^(?:\d+\+)?([\w-]+)@users\.noreply\.github\.com$/i;

/** The values of `--owner`, without `@`. */
export function parseOwners(typed: readonly string[]): string[] {
  const owners = typed
    .flatMap((list) => list.split(","))
    .map((owner) => owner.trim().replace(/^@/, ""))
    .filter(Boolean);
  const wrong = owners.find((owner) => owner !== ANYONE && !canOwnCode(owner));
  if (wrong === undefined) return [...new Set(owners)];
  throw new ContextsError("usage", `\`${wrong}\` cannot be an owner`, {
    hint: "give `--owner` a GitHub handle, an `org/team`, an email address, or `'*'` for anyone",
  });
}

/** `user.name` is no handle, even where it looks like one: that account may be a stranger's. */
export async function ownerFromGit(cwd: string): Promise<string | undefined> {
  const [handle = "", email = ""] = await Promise.all([readConfig(cwd, "github.user"), readConfig(cwd, "user.email")]);
  const fromEmail = email.includes("@") ? (GITHUB_NOREPLY.exec(email)?.[1] ?? email) : "";
  return [handle, fromEmail].find(canOwnCode);
}
