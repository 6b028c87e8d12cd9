import { expect, test } from "vitest";
import { cloneUnderReview, runReviewRecipe } from "../support/review-recipe.js";
import { prepareAgent } from "./agent.js";
import { claude } from "./claude.js";

test("under the review recipe, Claude Code loads the base's set-up and can read the pull request", async () => {
  const clone = await cloneUnderReview();
  const { env, requests } = await prepareAgent(claude, clone, [
    { call: "Read", args: { file_path: "review.diff" } },
    { call: "Bash", args: { command: "git show refs/review:src/cart/main.txt" } },
  ]);
  await runReviewRecipe(clone, env);
  const first = JSON.stringify(requests[0].body);
  for (const text of ["Review strictly.", "Name things well.", "Ask for tests.", "Audit a change."]) {
    expect(first).toContain(text);
  }
  const { prompt, results } = requests.at(-1);
  expect(first + prompt).not.toContain("STEERED");
  expect(results).toEqual([expect.stringContaining("+STEERED"), expect.stringContaining("basket")]);
  expect(clone.git("status", "--short")).toBe("?? review.diff");
});
