const WHOLE = new Intl.NumberFormat("en");
const SHORT = new Intl.NumberFormat("en", { notation: "compact" });

export const formatInteger = (amount: number): string => WHOLE.format(amount);
export const formatCompact = (amount: number): string => SHORT.format(amount).replace("K", "k");
export const counted = (amount: number, noun: string): string =>
  `${formatInteger(amount)} ${noun}${amount === 1 ? "" : "s"}`;
export const percent = (part: number, all: number): string => `${(100 * part) / all}%`;
export const formatTime = (iso: string): string =>
  new Date(iso).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
