/** Joins layers into the bytes of one target. */
import { decodeText, withoutBom } from "../../base/text.js";
import type { Rendering } from "../../formats/lock/lock.js";
import { LOCAL } from "../../formats/manifest/manifest.js";
import { encodeDestination } from "../../formats/markdown/destination.js";
import { withoutSelfImports } from "../../formats/markdown/self-imports.js";
import type { LayerRef, TargetSpec } from "./inputs.js";

export function heading({ source, path }: LayerRef): string {
  return `<!-- ${source}:${encodeDestination(path)} -->`;
}

export function renderTarget(
  { layers, linkAs }: TargetSpec,
  bytesOf: (layer: LayerRef) => Buffer,
  rendering: Rendering = 3,
): Buffer {
  const [only] = layers;
  if (only && layers.length === 1 && only.source !== LOCAL) {
    const bytes = bytesOf(only);
    // The text may become a block, where a BOM would be a hidden character.
    return rendering > 2 && bytes[0] === 0xef ? Buffer.from(withoutBom(bytes.toString())) : bytes;
  }
  const texts = layers.map((layer) => {
    const text = decodeText(layer.path, bytesOf(layer));
    const kept = layer.source === LOCAL ? withoutSelfImports(text, linkAs) : text;
    return layers.length === 1 ? kept : `${heading(layer)}\n${kept}${kept.endsWith("\n") ? "" : "\n"}`;
  });
  return Buffer.from(texts.join("\n"));
}

/** The text of each layer in a rendered target, as it reads there. */
export function splitTarget({ layers }: TargetSpec, text: string): string[] {
  if (layers.length === 1) return [text];
  let rest = `\n${text}`;
  return layers.map((layer, index) => {
    rest = rest.slice(`\n${heading(layer)}\n`.length);
    const next = layers[index + 1];
    const end = next ? rest.indexOf(`\n${heading(next)}\n`) : rest.length;
    const own = rest.slice(0, end);
    rest = rest.slice(end);
    return own;
  });
}
