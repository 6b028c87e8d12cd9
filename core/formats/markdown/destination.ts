/** From a link's destination to a path of the source, and back. */
import { posix } from "node:path";
import { unescape } from "node:querystring";
import { parentOf, pathFault } from "../../base/paths.js";
import type { Reference } from "./references.js";

export interface ResolvedDestination {
  /** From the source's root, which is `.`. Nothing says that it exists. */
  readonly path: string;
  /** `#anchor` or `?query` as written, or empty. */
  readonly suffix: string;
}

const NOT_A_PATH = /^(?:[a-z][a-z\d+.-]*:|\/\/|~(?:[/#?]|$)|[#?]|$)/i;
// An `&` only where it would start an entity; a leading `~` and any `:` so that the path is not taken for a URL.
const UNSAFE = /[\s\p{Cc}()%#?<>\\`:]|&(?=\w+;)|^~/gu;

/** False for a URL, an anchor alone and a home folder. */
export function namesPath(destination: string): boolean {
  return !NOT_A_PATH.test(destination);
}

/** Undefined for a URL, an anchor alone, a home folder, and whatever leaves the source. `/` is the source's root. */
export function resolveDestination(fromFile: string, destination: string): ResolvedDestination | undefined {
  if (!namesPath(destination)) return undefined;
  const cut = destination.search(/[#?]|$/);
  // Run by run, so that the `%` of `100%.md` stays.
  const written = destination.slice(0, cut).replace(/(?:%[\da-f]{2})+/gi, (run) => unescape(run));
  const joined = posix.join(written.startsWith("/") ? "." : parentOf(fromFile), written);
  const path = joined.endsWith("/") ? joined.slice(0, -1) : joined;
  return pathFault(path) ? undefined : { path, suffix: destination.slice(cut) };
}

/** A path made safe between a link's parentheses. Accents stay readable. */
export function encodeDestination(path: string): string {
  return path.replace(UNSAFE, percentEncode);
}

function percentEncode(character: string): string {
  return Buffer.from(character).toString("hex").toUpperCase().replace(/../g, "%$&");
}

/** What to write in the place of a reference, for it to lead to `path`. */
export function formatReference({ kind, inHtml }: Reference, { path, suffix }: ResolvedDestination): string {
  if (kind === "import") return `@${path.replaceAll(" ", "\\ ")}${suffix}`;
  if (!inHtml) return encodeDestination(path) + suffix.replaceAll(" ", "%20");
  // The attribute may have either kind of quotes or none, and in a `srcset` a comma may end the URL.
  const url = encodeDestination(path).replace(/["'=&,{]/g, percentEncode) + suffix.replace(/[\s"'<>`]/g, percentEncode);
  return url.replace(/&(?!\w+;)/g, "&amp;");
}
