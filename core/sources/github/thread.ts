/** An issue or a pull request, with its comments and events. */
import { compareText } from "../../base/paths.js";
import { namedBy, requireRepository } from "./access.js";
import type { GitHubClient } from "./client.js";
import { allPages } from "./pages.js";
import { unlessStatus } from "./throttle.js";

export interface ThreadEntry {
  /** Unique in its thread, and the same after an edit. */
  readonly key: string;
  readonly kind: "opening" | "comment" | "review" | "review comment" | "assigned" | "review_requested" | "labeled";
  /** In lower case, as every login here is. */
  readonly by: string;
  /** Not a bot, nor a deleted account. */
  readonly isPerson: boolean;
  readonly at: string;
  readonly url: string;
  /** What was written. An event has none. */
  readonly text?: string;
  /** The file of a review comment, or the login, label or `org/team` that an event is about. */
  readonly about?: string;
}

export interface Thread {
  readonly id: string;
  readonly title: string;
  readonly url: string;
  readonly isOpen: boolean;
  readonly changedAt: string;
  readonly labels: readonly string[];
  /** Oldest first. */
  readonly entries: readonly ThreadEntry[];
  readonly pull?: { readonly head: string; readonly isFork: boolean };
}

type User = { readonly login: string; readonly type?: string } | null | undefined;

const EVENTS: readonly string[] = ["assigned", "review_requested", "labeled"];
const ISSUE = "/repos/{owner}/{repo}/issues/{issue_number}";
const PULL = "/repos/{owner}/{repo}/pulls/{pull_number}";
const PAGE = { per_page: 100 };

export const itemId = (slug: string, number: number | string): string => `${slug.toLowerCase()}#${number}`;

export const slugIn = (id: string): string => id.slice(0, id.indexOf("#"));

export function parseItemId(id: string): { owner: string; repo: string; issue_number: number } {
  return { ...namedBy(slugIn(id)), issue_number: Number(id.slice(id.indexOf("#") + 1)) };
}

/** The team whose review an entry asks for. No login has a slash. */
export const teamAskedIn = ({ kind, about }: ThreadEntry): string | undefined =>
  kind === "review_requested" && about?.includes("/") ? about : undefined;

function pullAt(id: string): { owner: string; repo: string; pull_number: number } {
  const { issue_number: pull_number, ...repository } = parseItemId(id);
  return { ...repository, pull_number };
}

function authorOf(user: User): Pick<ThreadEntry, "by" | "isPerson"> {
  const by = user?.login?.toLowerCase() ?? "ghost";
  return { by, isPerson: by !== "ghost" && user?.type !== "Bot" && !by.endsWith("[bot]") };
}

function textEntry(
  kind: ThreadEntry["kind"],
  post: { id: number | bigint; user: User; html_url: string; body?: string | null },
  at: string,
): ThreadEntry {
  const { id, user, html_url: url, body } = post;
  return { key: `${kind.replace(" ", "-")}-${id}`, kind, ...authorOf(user), at, url, text: body ?? "" };
}

async function readPull(client: GitHubClient, id: string): Promise<Pick<Thread, "pull" | "entries">> {
  const at = pullAt(id);
  const { head } = (await client(`GET ${PULL}`, at)).data;
  const comments = await allPages(client, client(`GET ${PULL}/comments`, { ...at, ...PAGE }));
  const reviews = await allPages(client, client(`GET ${PULL}/reviews`, { ...at, ...PAGE }));
  return {
    // A fork that was deleted has no `repo`.
    pull: { head: head.sha, isFork: head.repo?.full_name.toLowerCase() !== slugIn(id) },
    entries: [
      ...comments.map((one) => ({ ...textEntry("review comment", one, one.created_at), about: one.path })),
      ...reviews.flatMap((one) => (one.submitted_at && one.body ? textEntry("review", one, one.submitted_at) : [])),
    ],
  };
}

/** `undefined` if it was deleted, or moved to another repository. */
export async function readThread(client: GitHubClient, id: string): Promise<Thread | undefined> {
  const at = parseItemId(id);
  const issue = (await unlessStatus([410], client(`GET ${ISSUE}`, at)))?.data;
  if (!issue?.html_url.toLowerCase().includes(`/${slugIn(id)}/`)) {
    // All items look so once the repository has a new name.
    await requireRepository(client, slugIn(id));
    return undefined;
  }
  const { title, html_url: url } = issue;
  const comments = await allPages(client, client(`GET ${ISSUE}/comments`, { ...at, ...PAGE }));
  const events = await allPages(client, client(`GET ${ISSUE}/events`, { ...at, ...PAGE }));
  const { pull, entries = [] } = issue.pull_request ? await readPull(client, id) : {};
  const eventEntries = events.flatMap((one): ThreadEntry[] => {
    if (!EVENTS.includes(one.event)) return [];
    const whom = "assignee" in one ? one.assignee : "requested_reviewer" in one ? one.requested_reviewer : undefined;
    // The `actor` of an assignment can be the assignee.
    const actor = "assigner" in one ? one.assigner : "review_requester" in one ? one.review_requester : one.actor;
    const team = "requested_team" in one && one.requested_team && `${at.owner}/${one.requested_team.slug}`;
    const about = (team || ("label" in one ? one.label.name : whom?.login))?.toLowerCase();
    const kind = one.event as ThreadEntry["kind"];
    return [{ key: `event-${one.id}`, kind, ...authorOf(actor), at: one.created_at, url, about }];
  });
  const all = [
    textEntry("opening", issue, issue.created_at),
    ...comments.map((one) => textEntry("comment", one, one.created_at)),
    ...entries,
    ...eventEntries,
  ];
  return {
    id,
    title,
    url,
    isOpen: issue.state !== "closed",
    changedAt: issue.updated_at,
    labels: (issue.labels ?? []).flatMap((label) => (typeof label === "string" ? label : (label.name ?? []))),
    entries: all.sort((a, b) => compareText(a.at, b.at)),
    pull,
  };
}

/** The start of a pull request's change: its first page of files. */
export async function readPatches(client: GitHubClient, id: string): Promise<string[]> {
  const { data } = await client(`GET ${PULL}/files`, { ...pullAt(id), ...PAGE });
  return data.map(({ status, filename, patch = "" }) => `${status}: ${filename}\n${patch}`);
}

/** GitHub's API does not say who pushed, so this goes by whom it takes for the commit's author. */
export async function isByBot(client: GitHubClient, id: string, ref: string): Promise<boolean> {
  const { owner, repo } = parseItemId(id);
  const { author } = (await client("GET /repos/{owner}/{repo}/commits/{ref}", { owner, repo, ref, per_page: 1 })).data;
  return author?.type === "Bot";
}
