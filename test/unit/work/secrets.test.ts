import { afterEach, expect, test, vi } from "vitest";
import { holdsSecretValue, withoutSecrets } from "../../../core/install/trust/secrets.js";
import { redactReport } from "../../../core/work/reports/redact.js";
import { fitToSchema } from "../../../core/work/runners/answer-schema.js";

const TOKEN = `ghp_${"a1B2".repeat(9)}`;

afterEach(() => vi.unstubAllEnvs());

test.each(["GH_PAT", "npm_token", "STRIPEKEY", "DB_PASSWD", "SMTP_PASS", "npm_config__auth", "AWS_ACCESS_KEY_ID"])(
  "the value of %s is secret, without the space around it",
  async (name) => {
    vi.stubEnv(name, " open-sesame\n");
    expect(holdsSecretValue("Say open-sesame.")).toBe(true);
    expect(await withoutSecrets({ said: ["Say open-sesame."] })).toEqual({ said: ["Say [withheld]."] });
  },
);

test.each(["OLDPWD", "GIT_ASKPASS", "GIT_AUTHOR_NAME", "GIT_CONFIG_KEY_0", "SSH_AUTH_SOCK", "NODE_PATH"])(
  "the value of %s is no secret",
  (name) => {
    vi.stubEnv(name, "open-sesame");
    expect(holdsSecretValue("Say open-sesame.")).toBe(false);
  },
);

test("nothing is left of a value that contains another, or that has several lines", async () => {
  vi.stubEnv("A_TOKEN", "open-sesame");
  vi.stubEnv("B_TOKEN", "open-sesame-twice\r\nand-once-more");
  expect(await withoutSecrets("open-sesame-twice and-once-more")).toBe("[withheld] [withheld]");
});

test.each([
  [`One\nUsed ${TOKEN}\nThree`, "One\n[withheld]\nThree"],
  [`A lone \ud800 and ${TOKEN}`, "[withheld]"],
  ["ARGS=--x,DB_PASSWORD=abc", "ARGS=--x,DB_PASSWORD=[withheld]"],
  ["Ran deploy --password=open-sesame twice", "Ran deploy --password=[withheld] twice"],
  ["GET /cart?page=2&access_token=open-sesame", "GET /cart?page=2&access_token=[withheld]"],
  ["Used https://u:pw12345678@h.example/x", "Used https://u:[withheld]@h.example/x"],
  ["Used ssh://u:open@sesame@host", "Used ssh://u:[withheld]@host"],
  ["curl -H 'Authorization: Bearer open.sesame'", "curl -H 'Authorization: Bearer [withheld]'"],
  ["Run `DB_PASSWORD='a b' make`", "Run `DB_PASSWORD=[withheld] make`"],
  [
    `${"aB3/".repeat(16)}\n${"cD4+".repeat(16)}\neF==\n-----END PRIVATE KEY-----`,
    "[withheld]\n-----END PRIVATE KEY-----",
  ],
])("withholds the secret in %j", async (text, shown) => expect(await withoutSecrets(text)).toBe(shown));

test.each([
  'Set API_KEY="$KEY", GH_TOKEN=… or NPM_TOKEN=<yours>',
  "PORT=8080",
  "Sorts by key=id",
  "Authorization: Bearer $TOKEN",
  "http://localhost:3000/@me",
  "ab12".repeat(16),
])("leaves %j", async (text) => expect(await withoutSecrets(text)).toBe(text));

test("a text that is too long is not cut inside a secret", () => {
  expect(fitToSchema(`Used ${TOKEN}`, { maxLength: 40 })).toBe("Used …");
});

test("a route is no path of this machine, even if its first folder is one", async () => {
  const text = "Serves /home/cart, /home/cart/items and /dev/tools.";
  expect(await redactReport(text, new Map())).toBe(text);
});
