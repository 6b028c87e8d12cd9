import type { Excerpt } from "../../schema/generated/output/context.js";
import { LOCAL } from "../manifest/manifest.js";
import type { OwnText } from "./own-text.js";
import { countTokens, looksLikeFile, passage } from "./passage.js";

export function toOwnExcerpt({ path, text: written }: OwnText): Excerpt {
  const text = passage(path, written, { has: looksLikeFile, placeOf: (other) => other });
  return { source: LOCAL, path, file: path, title: path, reason: "hand-written", tokens: countTokens(text), text };
}
