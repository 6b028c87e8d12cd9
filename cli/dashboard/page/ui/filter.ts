import { useEffect, useState } from "preact/hooks";
import { linkWith, navigate } from "../location.js";

const fold = (text: string): string => text.normalize("NFKD").replaceAll(/\p{M}/gu, "").toLowerCase();

/** Whether a text has every word of the query, whatever their case and accents. */
export function matcher(query = ""): (text: string) => boolean {
  const words = fold(query).split(/\s+/).filter(Boolean);
  return (text) => words.every((word) => fold(text).includes(word));
}

export function setQuery(typed: string): void {
  navigate(linkWith({ q: typed || undefined }), "replace");
}

/** A value once it has stopped changing, so that a held key or a typed word is one request. */
export function useDebounced<T>(value: T, ms = 60): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), ms);
    return () => clearTimeout(timer);
  }, [value, ms]);
  return settled;
}
