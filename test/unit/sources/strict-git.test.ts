import { expect, test } from "vitest";
import { strictGit } from "../../../core/sources/git/strict.js";
import { sandbox } from "../../support/sandbox.js";

test("a working tree that is gone is not taken for a machine without git", async () => {
  const top = sandbox().path("gone");
  await expect(strictGit({ top, folder: top, prefix: "." }, ["status"])).rejects.toThrow(`\`${top}\` is gone`);
});
