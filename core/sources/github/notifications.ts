/** Which items have changed. A notification does not say how, since it keeps the `reason` that it once had. */
import { namedBy } from "./access.js";
import type { GitHubClient } from "./client.js";
import { allPages } from "./pages.js";
import { itemId } from "./thread.js";
import { errorResponseOf } from "./throttle.js";

export interface Notifications {
  readonly items: readonly string[];
  /** The time of the newest. */
  readonly newest?: string;
  readonly lastModified?: string;
  /** Before the next poll. */
  readonly waitSeconds: number;
}

const waitIn = (headers: Readonly<Record<string, unknown>> = {}): number => Number(headers["x-poll-interval"]) || 0;

/** Read ones too, since a person may have opened them. None is marked as read. */
export async function readNotifications(
  client: GitHubClient,
  since?: string,
  lastModified?: string,
): Promise<Notifications> {
  const headers = lastModified ? { "if-modified-since": lastModified } : {};
  try {
    const first = await client("GET /notifications", { all: true, participating: true, since, per_page: 50, headers });
    const threads = await allPages(client, first);
    const items = threads.flatMap(({ repository, subject }) => {
      const number = /\/(?:issues|pulls)\/(\d+)$/.exec(subject.url ?? "")?.[1];
      return number ? itemId(repository.full_name, number) : [];
    });
    const times = threads.map(({ updated_at }) => updated_at).sort();
    const { "last-modified": modified } = first.headers;
    return { items: items.reverse(), newest: times.at(-1), lastModified: modified, waitSeconds: waitIn(first.headers) };
  } catch (error) {
    const { status, response } = errorResponseOf(error);
    if (status !== 304) throw error;
    return { items: [], lastModified, waitSeconds: waitIn(response?.headers) };
  }
}

/** When each item with this label last changed. */
export async function changesUnder(client: GitHubClient, slug: string, label: string): Promise<Map<string, string>> {
  const query = { ...namedBy(slug), labels: label, state: "all", per_page: 100 } as const;
  const first = client("GET /repos/{owner}/{repo}/issues", query);
  return new Map((await allPages(client, first)).map(({ number, updated_at }) => [itemId(slug, number), updated_at]));
}
