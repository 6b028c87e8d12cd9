/** Tells what comes from a person's private sources from what is the team's. */
export function withScope(name: string, { scope }: { readonly scope?: string }): string {
  return scope === "private" ? `${name} (private)` : name;
}
