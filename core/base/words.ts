export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount} ${amount === 1 ? noun : plural}`;
}

/** Names in backticks, cut short when there are many. */
export function quoteAll(names: Iterable<string>, most = 8): string {
  const all = [...names];
  const shown = all.slice(0, most).map((name) => `\`${name}\``);
  return shown.join(", ") + (all.length > most ? ` and ${all.length - most} more` : "");
}

export const shortCommit = (commit: string): string => commit.slice(0, 7);

/** Text as lower-case words of ASCII with hyphens, which suit a branch, a folder and a command line. May be empty. */
export function slugOf(text: string, most = 48): string {
  const plain = text.normalize("NFKD").replaceAll(/\p{M}/gu, "").toLowerCase();
  const slug = plain.match(/[a-z\d]+(?:_[a-z\d]+)*/g)?.join("-") ?? "";
  return slug.length > most ? slug.slice(0, most + 1).replace(/[_-][^_-]*$|.$/, "") : slug;
}

/** `name`, or else the first of `name-2`, `name-3`… that is not taken. */
export function freeName(name: string, isTaken: (candidate: string) => boolean): string {
  let candidate = name;
  for (let number = 2; isTaken(candidate); number++) candidate = `${name}-${number}`;
  return candidate;
}

/** Makes a function that gives out free names, and never the same one twice. */
export function nameAllocator(reserved: Iterable<string> = []): (wanted: string) => string {
  const taken = new Set(reserved);
  return (wanted) => {
    const name = freeName(wanted, (other) => taken.has(other));
    taken.add(name);
    return name;
  };
}
