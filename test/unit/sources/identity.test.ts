import { expect, test } from "vitest";
import { canonicalUrl, identityOf, matchesPattern, repositoryOf } from "../../../core/sources/identity.js";

const isAllowed = (pattern, url) => matchesPattern(pattern, identityOf(url, "."));

test.each([
  ["github.com", true],
  ["gitlab.com", true],
  ["bitbucket.org", true],
  ["git.example.com", false],
  ["gitlab.com.example.com", false],
])("policy, the resolver and `add` agree on whether %s ignores letter case: %s", (host, isSame) => {
  const [upper, lower] = [`https://${host}/Acme/ctx.git`, `https://${host}/acme/ctx`];
  expect({
    policy: isAllowed(lower, upper),
    resolver: repositoryOf(upper) === repositoryOf(lower),
    add: canonicalUrl(upper) === canonicalUrl(lower),
  }).toEqual({ policy: isSame, resolver: isSame, add: isSame });
});

test.each([
  "git@gitlab.com:Acme/ctx.git",
  "ssh://git@GitLab.com:22/acme/ctx/",
  "https://me:pw@gitlab.com:443/acme/ctx",
])("%s is the repository that its HTTPS URL names", (url) => {
  expect(repositoryOf(url)).toBe(repositoryOf("https://gitlab.com/acme/ctx"));
  expect(isAllowed("gitlab.com/acme/ctx", url)).toBe(true);
});

test("a policy that allows a repository does not allow it over plain HTTP", () => {
  expect(repositoryOf("http://gitlab.com/acme/ctx")).toBe(repositoryOf("https://gitlab.com/acme/ctx"));
  expect(isAllowed("gitlab.com/acme/ctx", "http://gitlab.com/acme/ctx")).toBe(false);
});
