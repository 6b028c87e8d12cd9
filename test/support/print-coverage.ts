const IS_LONG = process.env.MODE === "long";
export const SEED = Number(process.env.CONTEXTS_SEED ?? 1);

export const effort = <T>(quick: T, long: T) => (IS_LONG ? long : quick);

/** Prints what a long run has covered. */
export function figures(text: string) {
  if (IS_LONG) console.info(text);
}
