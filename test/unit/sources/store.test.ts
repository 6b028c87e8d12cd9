import fs from "node:fs";
import { expect, test, vi } from "vitest";
import { cacheBlobs, readCachedBlobs } from "../../../core/sources/store/blob-cache.js";
import { memoizeInStore } from "../../../core/sources/store/store.js";
import { sourceSandbox } from "../../support/sources.js";

test("computes once for each key, and again if the entry is cut short", async () => {
  const box = sourceSandbox();
  expect(await memoizeInStore("kind", "a/../b", async () => 1234)).toBe(1234);
  expect(await memoizeInStore("kind", "a/../b", async () => 0)).toBe(1234);
  fs.truncateSync(box.storeFiles()[0], 11);
  expect(await memoizeInStore("kind", "a/../b", async () => 5)).toBe(5);
  expect(await memoizeInStore("other", "a/../b", async () => 6)).toBe(6);
});

test("works without a writable store", async () => {
  vi.stubEnv("CONTEXTS_STORE", sourceSandbox().write({ file: "" }).path("file/store"));
  expect(await memoizeInStore("kind", "key", async () => 1)).toBe(1);
});

test("small blobs come back only for their own entry, and only unaltered", () => {
  const box = sourceSandbox();
  const id = box.repo("source", { "a.md": "Rule\n" }).git("rev-parse", "HEAD:a.md");
  const [files, blobs] = [[{ path: "a.md", id, isLink: false, size: 5 }], new Map([[id, Buffer.from("Rule\n")]])];
  cacheBlobs("entry", files, blobs);
  expect(readCachedBlobs("entry", files)).toEqual(blobs);
  expect(readCachedBlobs("other", files)).toBeUndefined();
  fs.writeFileSync(box.storeFiles()[0], JSON.stringify({ value: [btoa("Ruse\n")] }));
  expect(readCachedBlobs("entry", files)).toBeUndefined();
});
