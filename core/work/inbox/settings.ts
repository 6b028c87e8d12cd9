/** The inbox's settings: the manifest's `inbox` section with its defaults, and the options for webhooks. */
import { ContextsError } from "../../base/error.js";
import { listOf } from "../../base/records.js";
import { quoteAll } from "../../base/words.js";
import type { Manifest } from "../../formats/manifest/manifest.js";
import { clientAt, defaultApi, type GitHubClient, isSecure, tokenNamesFor } from "../../sources/github/client.js";
import type { Listener } from "../../sources/github/webhook.js";
import type { InboxRunOptions } from "../execution/options.js";
import { isWithheld, WEBHOOK_SECRET } from "./environment.js";

export interface InboxConfig {
  /** In lower case. */
  readonly repos: readonly string[];
  readonly runner?: string;
  /** In seconds. */
  readonly interval: number;
  readonly api: string;
  readonly env: readonly string[];
}

export function readInboxConfig(manifest: Manifest | undefined): InboxConfig {
  if (!manifest?.inbox) {
    throw new ContextsError("invalid-manifest", "`contexts.yml` on the default branch lists no repos for the inbox", {
      hint: "add `inbox: { repos: [owner/repo] }`, and get that onto the default branch",
    });
  }
  const { repos, runner, interval = 60, api_url: api = defaultApi() } = manifest.inbox;
  const env = listOf(manifest.inbox.env);
  if (!isSecure(api)) {
    throw new ContextsError("invalid-settings", "the address of GitHub's API is not an `https:` URL", {
      hint: "correct `inbox.api_url` or `GITHUB_API_URL`, as in `https://git.example/api/v3`",
    });
  }
  if (env.some(isWithheld)) {
    throw new ContextsError("invalid-manifest", `agents never get ${quoteAll(env.filter(isWithheld))}`, {
      hint: "take that out of `inbox.env`",
    });
  }
  return { repos: [...new Set(repos.map((slug) => slug.toLowerCase()))], runner, interval, api, env };
}

export const tokenHint = ({ api }: InboxConfig): string =>
  `set \`${tokenNamesFor(api)[0]}\` to a classic personal access token with the \`repo\` scope`;

export function requireClient(settings: InboxConfig): GitHubClient {
  const client = clientAt(settings.api);
  if (client) return client;
  throw usage(`there is no token for \`${new URL(settings.api).origin}\``, tokenHint(settings));
}

export type Webhook = Omit<Listener, "onItem">;

const usage = (message: string, hint: string): ContextsError => new ContextsError("usage", message, { hint });

export function webhookOf({ webhookPort: port, webhookHost, once, dryRun }: InboxRunOptions): Webhook | undefined {
  if (port === undefined && webhookHost === undefined) return undefined;
  if (port === undefined || port > 65_535) {
    throw usage("webhooks need a port up to 65535", "give one with `--webhook-port`");
  }
  if (once || dryRun) throw usage("`--once` and `--dry-run` end before a webhook could come", "drop `--webhook-port`");
  const secret = process.env[WEBHOOK_SECRET];
  if (secret) return { port, host: webhookHost || "127.0.0.1", secret };
  throw usage("webhooks need a secret", `set \`${WEBHOOK_SECRET}\` to the one that GitHub signs them with`);
}
