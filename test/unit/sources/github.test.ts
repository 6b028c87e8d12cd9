import { afterEach, expect, test, vi } from "vitest";
import { apiFor } from "../../../core/sources/github/client.js";
import { repositoryAt } from "../../../core/sources/github/repository.js";

afterEach(() => vi.unstubAllEnvs());

test.each([
  "https://github.com/acme/kb.git",
  "HTTPS://GitHub.com/acme/kb/",
  "git@github.com:acme/kb",
  "ssh+git://github.com/acme/kb",
  "ssh://git@ssh.github.com:443/acme/kb.git",
])("reads %s", (url) => expect(repositoryAt(url)).toEqual({ host: "github.com", owner: "acme", repo: "kb" }));

test.each([
  ["", "github.com", true],
  ["", "git.example", false],
  ["https://git.example/api/v3", "git.example", true],
  ["https://git.example/api/v3", "github.com", false],
  ["http://git.example/api/v3", "git.example", false],
  ["https://api.acme.ghe.com", "acme.ghe.com", true],
])("whether the API %j is that of %s", (api, host, isServed) => {
  vi.stubEnv("GITHUB_API_URL", api);
  expect(apiFor(host) !== undefined).toBe(isServed);
});
