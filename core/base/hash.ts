import { hash } from "node:crypto";

export function sha256(content: string | Buffer): string {
  return hash("sha256", content);
}

/** Reads CRLF as LF, so that `core.autocrlf` changes no hash. Binary content is left as it is. */
export function withLf(content: Buffer): Buffer {
  if (!content.includes(0x0d) || content.includes(0)) return content;
  return Buffer.from(content.toString("latin1").replaceAll("\r\n", "\n"), "latin1");
}

export const toLfText = (text: string | Buffer): string => withLf(Buffer.from(text)).toString();
