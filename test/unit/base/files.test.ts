import fs from "node:fs";
import { expect, test } from "vitest";
import { replaceFile } from "../../../core/base/files.js";
import { sandbox } from "../../support/sandbox.js";

test("a replacement that fails leaves nothing behind", () => {
  const box = sandbox().write({ "out/report.html/kept": "" });
  expect(() => replaceFile(box.path("out/report.html"), "text")).toThrow(/rename/);
  expect(fs.readdirSync(box.path("out"))).toEqual(["report.html"]);
});
