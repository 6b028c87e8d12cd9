/** A file's text for an agent whose tools honour a BOM and step over invalid bytes, whatever the file is called. */
export function possibleDecodings(bytes: Buffer): string[] {
  const start = bytes.toString("hex", 0, 4);
  const wide = [];
  if (start.startsWith("fffe")) wide.push(new TextDecoder("utf-16le").decode(bytes));
  if (start.startsWith("feff")) wide.push(new TextDecoder("utf-16be").decode(bytes));
  if (start === "fffe0000") wide.push(fromUtf32(bytes, (at) => bytes.readUInt32LE(at)));
  if (start === "0000feff") wide.push(fromUtf32(bytes, (at) => bytes.readUInt32BE(at)));
  return [...wide, bytes.toString()];
}

function fromUtf32({ length }: Buffer, unitAt: (offset: number) => number): string {
  const units = Array.from({ length: Math.floor(length / 4) }, (_, index) => unitAt(index * 4));
  return units.map((unit) => String.fromCodePoint(unit > 0x10ffff ? 0xfffd : unit)).join("");
}
