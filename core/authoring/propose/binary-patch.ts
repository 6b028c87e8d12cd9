/** A binary file's part of a patch, in the form of `git diff --binary`. A source in a folder needs no git for it. */
import { createHash } from "node:crypto";
import { deflateSync } from "node:zlib";

const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
const BASE_85 = `0123456789${LETTERS}!#$%&()*+-;<=>?@^_\`{|}~`;

const blobId = (bytes: Buffer): string =>
  createHash("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex");

/** A letter gives the number of bytes, and then each four of them take five characters. */
function encodeLine(bytes: Buffer): string {
  const padded = Buffer.concat([bytes], Math.ceil(bytes.length / 4) * 4);
  let line = LETTERS.charAt(bytes.length - 1);
  for (let at = 0; at < padded.length; at += 4) {
    const value = padded.readUInt32BE(at);
    for (let power = 4; power >= 0; power--) line += BASE_85.charAt(Math.floor(value / 85 ** power) % 85);
  }
  return `${line}\n`;
}

export function binaryPatch(before: Buffer | undefined, after: Buffer): string {
  const packed = deflateSync(after);
  let lines = "";
  for (let at = 0; at < packed.length; at += LETTERS.length) {
    lines += encodeLine(packed.subarray(at, at + LETTERS.length));
  }
  const index = `index ${before ? blobId(before) : "0".repeat(40)}..${blobId(after)}`;
  return `${index}\nGIT binary patch\nliteral ${after.length}\n${lines}\n`;
}
