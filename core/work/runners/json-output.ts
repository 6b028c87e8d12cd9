/** JSON as programs and models print it. */
import { isObject } from "../../base/records.js";

/** `undefined` if it is not JSON. */
export function parseJsonOutput(text: string): unknown {
  try {
    return JSON.parse(text.trim());
  } catch {
    return undefined;
  }
}

export function lastLine(text: string): string {
  const trimmed = text.trimEnd();
  return trimmed.slice(trimmed.lastIndexOf("\n") + 1).trim();
}

/** The objects among lines of JSON. A line may hold a list of them. */
export function eventsIn<Event>(stdout: string): Event[] {
  return stdout.split("\n").flatMap(parseJsonOutput).filter(isObject) as Event[];
}

/** A model's answer: its whole message, else its last fenced block that holds an object, else its last line. */
export function answerIn(message: string): unknown {
  const blocks = [...message.matchAll(/^ *```[a-z]*[ \r]*\n([\s\S]*?)^ *```/gim)].map(([, block = ""]) => block);
  const answer = [message, ...blocks.reverse(), lastLine(message)].map(parseJsonOutput).find(isObject);
  return withoutNulls(answer);
}

/** Under a strict schema a model cannot leave a key out, so it writes null. */
function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isObject(value)) return value;
  const given = Object.entries(value).filter(([, inner]) => inner !== null);
  return Object.fromEntries(given.map(([key, inner]) => [key, withoutNulls(inner)]));
}
