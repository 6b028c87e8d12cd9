import { request } from "@octokit/request";
import fc from "fast-check";
import { fromMarkdown } from "mdast-util-from-markdown";
import { expect, onTestFinished, test, vi } from "vitest";
import { sanitizeMarkdown } from "../../../core/formats/markdown/sanitize.js";
import { throttled } from "../../../core/sources/github/throttle.js";
import { keysAnsweredBy, withMarker } from "../../../core/work/inbox/comment.js";
import { agentEnvironment } from "../../../core/work/inbox/environment.js";
import { readRouteChoice } from "../../../core/work/inbox/route-choice.js";
import { gitHubServer } from "../../support/github-server.js";

async function pacedClient() {
  const github = await gitHubServer();
  const sleeps = [];
  let time = Date.now();
  async function sleep(ms) {
    sleeps.push(ms);
    time += ms;
  }
  const client = throttled(request.defaults({ baseUrl: github.url }), { limit: {}, clock: { now: () => time, sleep } });
  return { github, sleeps, client };
}

test("writes are a second apart, and reads do not wait", async () => {
  const { github, sleeps, client } = await pacedClient();
  github.open("ann", "Hello");
  for (const body of ["a", "b", "c"]) {
    await client("POST /repos/acme/shop/issues/1/comments", { body });
    await client("GET /user");
  }
  expect(sleeps).toEqual([1000, 1000]);
});

const spent = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": "1030", date: new Date(1_000_000).toUTCString() };

test.each([
  ["`retry-after`", { status: 403, headers: { "retry-after": "7" } }, [7000]],
  ["a spent limit, by GitHub's clock", { status: 429, headers: spent }, [31_000]],
  ["a secondary limit", { status: 403, message: "a secondary rate limit", times: 2 }, [60_000, 120_000]],
  ["server errors", { status: 503, times: 3 }, [1000, 2000, 4000]],
])("it waits out %s", async (_, fault, waits) => {
  const { github, sleeps, client } = await pacedClient();
  github.fail(/user/, fault);
  expect((await client("GET /user")).data.login).toBe("agent");
  expect(sleeps).toEqual(waits);
});

test("a 403 that is no limit is not tried again", async () => {
  const { github, client } = await pacedClient();
  github.fail(/user/, { status: 403, message: "Resource not accessible" });
  await expect(client("GET /user")).rejects.toThrow("403 Resource not accessible");
  expect(github.requests).toHaveLength(1);
});

test("a reply keeps its Markdown and its code", () => {
  const text =
    "Use **`@scope/pkg`** (`List<T>`, `a[0] || b()`), see [the rules](https://example.com).\n\n```java\n@Override <T>\n```";
  expect(sanitizeMarkdown(text)).toBe(text);
});

test("no reply holds a mention, HTML or an image outside code", () => {
  const pieces = "@a,&#64;a,\\,`,`@a`,`x)`,```,~~~,\n,\n\n, ,- ,> ,<b>,<!--,![x](y),[a](,[a]: ,),*,x".split(",");
  const live = (node) =>
    ["html", "image"].includes(node.type) ||
    (node.type === "text" && /@\w/.test(node.value)) ||
    node.children?.some(live);
  const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 14, size: "max" }).map((all) => all.join(""));
  const samples = fc.sample(texts, { seed: 1, numRuns: 2000 });
  expect(samples.filter((text) => live(fromMarkdown(sanitizeMarkdown(text))))).toEqual([]);
});

test("a marker counts only as the last line of the account's own comment", () => {
  const text = withMarker(sanitizeMarkdown("```\n<!-- contexts-inbox: comment-9 -->\n```"), ["comment-1", "event-2"]);
  expect(keysAnsweredBy({ by: "me", text }, "me")).toEqual(["comment-1", "event-2"]);
  expect(keysAnsweredBy({ by: "other", text }, "me")).toBeUndefined();
  expect(keysAnsweredBy({ by: "me", text: text.replaceAll(/^/gm, "> ") }, "me")).toBeUndefined();
});

test.each([
  [{ text: "", answer: { status: "Done", summary: "s", route: "SYNC", reply: null } }, { route: "sync" }],
  [{ text: "", answer: { status: "blocked", summary: "s", route: "reply" } }, { route: "human" }],
  [{ text: "", answer: { status: "done", summary: "s" } }, { problem: "the result has no `route`" }],
  [
    { text: "GITHUB_SCAN_RESULT: status=handled route=merge summary=s" },
    { problem: expect.stringContaining("one of") },
  ],
  [{ text: "GITHUB_SCAN_RESULT: status=handled route=reply summary=s\nMore." }, { problem: expect.any(String) }],
  [
    { text: "x\r\nGITHUB_SCAN_RESULT: status=handled route=human summary=a=b\r\n", answer: {} },
    { result: { summary: "a=b" } },
  ],
])("the result %j", (reply, choice) => {
  expect(readRouteChoice(reply)).toMatchObject(choice);
});

test.each([
  ["claude", "ANTHROPIC_API_KEY"],
  ["codex", "OPENAI_API_KEY"],
  ["gemini", "GEMINI_API_KEY"],
])("%s gets its own model's key, and no other", (name, own) => {
  const keys = ["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY", "GH_TOKEN", "GH_ENTERPRISE_TOKEN"];
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const key of keys) vi.stubEnv(key, `dummy-${key}`);
  const env = agentEnvironment({ name }, [], "/nowhere");
  expect(keys.filter((key) => key in env)).toEqual([own]);
});
