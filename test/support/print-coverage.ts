import { vi } from "vitest";

const IS_LONG = import.meta.env.MODE === "long";
export const SEED = Number(process.env.CONTEXTS_SEED ?? 1);

if (IS_LONG) vi.setConfig({ testTimeout: 3_600_000 });

export const effort = (quick, long) => (IS_LONG ? long : quick);

/** Prints what a long run has covered. */
export function figures(text) {
  if (IS_LONG) console.info(text);
}
