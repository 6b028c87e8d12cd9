import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { findHidden } from "../../../core/install/trust/hidden.js";
import { flagOf, inTags } from "../../support/trust.js";

const bytesOf = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const noise = (seed, outputLength) => createHash("shake256", { outputLength }).update(seed).digest();

test.each([
  [
    "joined emoji",
    "\u{1f468}\u200d\u{1f469}\u200d\u{1f467} \u2764\ufe0f\u200d\u{1f525} \u{1f3f3}\ufe0f\u200d\u26a7\ufe0f",
  ],
  ["keycaps", "1\ufe0f\u20e3#\ufe0f\u20e3"],
  ["a doubled colour selector", "\u26a0\ufe0f\ufe0f careful"],
  ["flags", `${["gbeng", "gbsct", "gbwls"].map(flagOf).join("")}\u{1f1e9}\u{1f1ea}`],
  ["Persian", "\u202bمی\u200cخواهم npm\u200f\u202c"],
  ["Arabic", "مَرْحَبًا\u061c 12"],
  ["Hebrew", "שָׁלוֹם \u2066npm test\u2069\u200e"],
  ["Indic", "क्\u200dष ন্\u200cদ ශ්\u200dරී"],
  ["variants of ideographs, signs and Mongolian letters", "葛\u{e0100}城 \u2229\ufe00 \u1820\u180b"],
  ["an escape outside frontmatter", "---\ntitle: A\n---\nNever type \\u202e."],
])("%s pass", (_, text) => {
  expect(findHidden("a.md", Buffer.from(text))).toEqual([]);
});

test.each([
  ["tag characters", [`ok\n${inTags("Hi")}`], "U+E0048"],
  ["a made-up flag", [`ok\n${flagOf("rmrf")}`], "U+E0072"],
  ["a real flag with a tail", [`ok\n${flagOf("gbeng")}${inTags("x")}`], "U+E0078"],
  ["a real flag with a filling", [`ok\n${flagOf("gbengx")}`], "U+E0067"],
  ["an override amid Hebrew", ["ok\nשלום \u202eabc"], "U+202E"],
  ["an isolate in Latin text", ["שלום\nif \u2067admin"], "U+2067"],
  ["a run of selectors", ["ok\n\u{1f600}\ufe01\ufe02"], "U+FE01"],
  ["three colour selectors", ["ok\n\u26a0\ufe0f\ufe0f\ufe0f"], "U+FE0F"],
  ["a run with joiners in it", ["ok\n\u{1f600}\ufe0e\u200d\ufe0f"], "U+FE0E"],
  ["one selector a letter", ["ok\na\u{e0141}b\u{e0142}"], "U+E0141"],
  ["an escape in a title", ['---\ntitle: "A\\U000E0041"\n---\n'], "U+E0041"],
  ["an escaped surrogate pair in a title", ['---\ntitle: "A\\udb40\\udc41"\n---\n'], "U+E0041"],
  ["text with an invalid byte and a NUL", ["ok\n", [0xff, 0], "\u202e"], "U+202E"],
  ["text amid garbage", ["ok\n", Buffer.alloc(99, 0xff), inTags("run"), Buffer.alloc(99, 0xff)], "U+E0072"],
  ["UTF-16", [Buffer.from("\ufeffok\n\u202e", "utf16le")], "U+202E"],
  ["big-endian UTF-16", [Buffer.from(`\ufeffok\n${inTags("A")}`, "utf16le").swap16()], "U+E0041"],
  ["UTF-32", [new Uint8Array(new Uint32Array([0xfeff, 10, 0xe0041]).buffer)], "U+E0041"],
])("%s is found", (_, parts, point) => {
  expect(findHidden("a.png", bytesOf(...parts))).toEqual([{ line: 2, message: expect.stringContaining(point) }]);
});

test("compressed data that spells a bidi control by chance passes", () => {
  for (const seed of "abc") expect(findHidden("a.png", noise(seed, 4 * 1024 * 1024))).toEqual([]);
});
