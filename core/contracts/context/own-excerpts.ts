import type { Excerpt } from "../../../schema/generated/output/context.js";
import { LOCAL } from "../../formats/manifest/manifest.js";
import type { OwnText } from "../../install/disk/own-text-reader.js";
import { countTokens, looksLikeFile, passage } from "./passage.js";

export function toOwnExcerpt({ path, text: written }: OwnText): Excerpt {
  const text = passage(path, written, { has: looksLikeFile, projectPathOf: (other) => other });
  return { source: LOCAL, path, file: path, title: path, reason: "hand-written", tokens: countTokens(text), text };
}
