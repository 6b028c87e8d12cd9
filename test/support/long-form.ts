const IS_LONG = process.env.MODE === "long";
export const SEED = Number(process.env.CONTEXTS_SEED ?? 1);

/** The first value under `npm test`, and the second under `npm run test:long`. */
export const quickOrLong = <T>(quick: T, long: T) => (IS_LONG ? long : quick);

/** Prints what a long run has covered. */
export function printCoverage(text: string) {
  if (IS_LONG) console.info(text);
}
