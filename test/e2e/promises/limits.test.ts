import { expect, test } from "vitest";
import { importRepo, OVER_LIMIT } from "../../support/over-limit.js";
import { sandbox } from "../../support/sandbox.js";
import { changesNothing } from "../../support/team-project.js";

test.each(Object.entries(OVER_LIMIT))("%s is refused", async (_, { source, project, flags = [], message }) => {
  const box = sandbox();
  if (source) importRepo(box.path("source"), box.env, source());
  const args = source ? ["add", `${box.url}/source`, ...flags] : ["install"];
  const { stderr } = await changesNothing(box.sub("project").write(project?.() ?? {}), 2, ...args);
  expect(stderr).toMatch(message);
});
