import { slugOf } from "../../base/words.js";

const FITS = /^(?=.{1,64}$)[a-z\d]+(?:[_-][a-z\d]+)*$/i;
const LIKE_A_PATH = /[/\\\p{Cc}]|\.\.|^[.-]/u;

/** A name for a folder, a branch and a command line: as typed if it suits them. `undefined` if nothing does. */
export function runIdOf(typed: string): string | undefined {
  if (LIKE_A_PATH.test(typed)) return undefined;
  return FITS.test(typed) ? typed : slugOf(typed) || undefined;
}
