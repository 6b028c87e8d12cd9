import { expect, test } from "vitest";
import { readPolicy, sourceRefusal } from "../../../core/formats/manifest/policy.js";

const policy = readPolicy({ allowed_sources: ["acme/*", "git.example.com/platform/**", "./context/**", "../*"] });

test.each([
  "acme/rules",
  "Acme/Rules.git",
  "https://token@GitHub.com:443/acme/rules.git/",
  "git@github.com:acme/rules.git",
  "ssh://git@github.com:22/acme/rules",
  "https://github.com/acme/rules/tree/main/teams",
  "https://git.example.com/platform/a/My%20Rules",
  "./context/a",
  "/work/sibling",
])("%s is allowed", (url) => {
  expect(sourceRefusal(policy, url, "/work/project")).toBeUndefined();
});

test.each([
  "acme-evil/rules",
  "https://github.com/acme/../evil/rules",
  "https://github.com/acme/%2e%2e",
  "https://git.example.com/platform/%2E%2E/evil",
  "https://git.example.com/platform/..%2fevil",
  "https://git.example.com/platform/..;/evil",
  "https://git.example.com/platform/a\\..\\..\\evil",
  "https://github.com.evil.example/acme/rules",
  "https://github.com@evil.example/acme/rules",
  "https://evil.example#@github.com/acme/rules",
  "https://evil.example\\@github.com/acme/rules",
  "https://evil.example/github.com/acme/rules",
  "https://g\u0456thub.com/acme/rules",
  "https://githubxcom/acme/rules",
  "https://github.com:8443/acme/rules",
  "http://github.com/acme/rules",
  "evil.example:x@github.com:acme/rules",
  "ssh://evil.example%2f@github.com/acme/rules",
  "ssh://git.example.com/platform/a@[evil.example]/b",
  "helper::https://github.com/acme/rules",
  "./github.com/acme/rules",
  "./context/../other",
  "../../far",
])("%s is refused", (url) => {
  expect(sourceRefusal(policy, url, "/work/project")?.message).toContain("does not allow");
});
