import { expect, test } from "vitest";
import { git } from "../../../core/sources/git/command.js";
import { sandbox } from "../../support/sandbox.js";

test("a working tree that is gone is not taken for a machine without git", async () => {
  const top = sandbox().path("gone");
  await expect(git({ top }, ["status"]).run()).rejects.toThrow(`\`${top}\` is gone`);
});
