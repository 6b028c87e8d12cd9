/** GitHub's REST API on a loopback port. `tsc` holds its routes and its answers to GitHub's published types. */
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import type { components, paths } from "@octokit/openapi-types";
import { onTestFinished } from "vitest";

/** Any field may be left out, so the client must get by on few. */
type Some<T> = T extends readonly (infer One)[]
  ? Some<One>[]
  : T extends object
    ? { [Key in keyof T]?: Some<T[Key]> }
    : T;
type Schema<Name extends keyof components["schemas"]> = Some<components["schemas"][Name]>;
type Json<Answer> = Answer extends { content: { "application/json": infer Body } } ? Some<Body> : never;
type Success<Operation> = Operation extends { responses: infer All } ? Json<All[keyof All & (200 | 201)]> : never;

interface Call {
  readonly slug: string;
  readonly item: Item;
  /** The last part of the path. */
  readonly last: string;
  readonly query: URLSearchParams;
  readonly body: { body?: string; labels?: string[] };
}

type Routes = {
  [Path in keyof paths]?: { [Method in keyof paths[Path]]?: (call: Call) => Success<paths[Path][Method]> };
};

export interface Item {
  readonly slug: string;
  readonly issue: Omit<Schema<"issue">, "labels"> & { labels: Schema<"label">[] };
  readonly comments: Schema<"issue-comment">[];
  readonly events: Schema<"issue-event-for-issue">[];
  readonly reviewComments: Schema<"pull-request-review-comment">[];
  readonly reviews: Schema<"pull-request-review">[];
  pull?: Schema<"pull-request">;
  notifiedAt?: string;
}

export interface Fault {
  readonly status: number;
  readonly headers?: Record<string, string>;
  readonly message?: string;
  readonly times?: number;
  /** The request is carried out all the same. */
  readonly isDone?: boolean;
}

export interface Seen {
  readonly line: string;
  readonly headers: IncomingHttpHeaders;
  status?: number;
}

const userOf = (login: string): Schema<"simple-user"> => ({ login, type: login.endsWith("[bot]") ? "Bot" : "User" });

export async function gitHubServer() {
  const items: Item[] = [];
  const faults: (Fault & { match: RegExp; left: number })[] = [];
  const requests: Seen[] = [];
  const state = {
    me: "agent",
    permissions: { agent: "write", ann: "write", cy: "admin", reader: "read" } as Record<string, string>,
    /** Those of `me`. */
    teams: [] as Schema<"team-full">[],
    public: [] as string[],
    botCommits: [] as string[],
    pollInterval: 0,
    pageSize: 50,
    /** Where `Link` points, if not here. */
    pagesAt: "",
  };
  let serial = 0;
  const start = Math.floor(Date.now() / 1000) - 3600;
  const tick = (): string => new Date((start + ++serial) * 1000).toISOString().replace(".000", "");

  function said(item: Item, login: string, body: string) {
    const at = tick();
    item.issue.updated_at = at;
    // GitHub notifies nobody of what they did themselves.
    if (login !== state.me) item.notifiedAt = at;
    const html_url = `${item.issue.html_url}#issuecomment-${serial}`;
    return { id: serial, user: userOf(login), body, html_url, created_at: at, author_association: "MEMBER" as const };
  }
  function label(item: Item, login: string, name: string): void {
    item.issue.labels.push({ name });
    item.issue.updated_at = tick();
    item.events.push({ id: serial, event: "labeled", actor: userOf(login), created_at: tick(), label: { name } });
  }

  const routes: Routes = {
    "/user": { get: () => ({ login: state.me }) },
    "/user/teams": { get: () => state.teams },
    "/notifications": {
      get: ({ query }) =>
        items
          .filter(({ notifiedAt = "" }) => notifiedAt > (query.get("since") ?? ""))
          .map(({ slug, issue, pull, notifiedAt }) => ({
            reason: "mention",
            updated_at: notifiedAt,
            repository: { full_name: slug },
            subject: { url: `${url}/repos/${slug}/${pull ? "pulls" : "issues"}/${issue.number}` },
          }))
          .reverse(),
    },
    "/repos/{owner}/{repo}": { get: ({ slug }) => ({ private: !state.public.includes(slug) }) },
    "/repos/{owner}/{repo}/collaborators/{username}/permission": {
      get: ({ last }) => ({ permission: state.permissions[last] ?? "none" }),
    },
    "/repos/{owner}/{repo}/commits/{ref}": {
      get: ({ last }) => ({ author: state.botCommits.includes(last) ? userOf("renovate[bot]") : null }),
    },
    "/repos/{owner}/{repo}/issues": {
      get: ({ slug, query }) =>
        items.flatMap((one) =>
          one.slug === slug && one.issue.labels.some(({ name }) => name === query.get("labels")) ? one.issue : [],
        ),
    },
    "/repos/{owner}/{repo}/issues/{issue_number}": { get: ({ item }) => item.issue },
    "/repos/{owner}/{repo}/issues/{issue_number}/events": { get: ({ item }) => item.events },
    "/repos/{owner}/{repo}/issues/{issue_number}/comments": {
      get: ({ item }) => item.comments,
      post({ item, body }) {
        const comment = said(item, state.me, body.body ?? "");
        item.comments.push(comment);
        return comment;
      },
    },
    "/repos/{owner}/{repo}/issues/{issue_number}/labels": {
      post({ item, body }) {
        for (const name of body.labels ?? []) label(item, state.me, name);
        return item.issue.labels;
      },
    },
    "/repos/{owner}/{repo}/issues/{issue_number}/labels/{name}": {
      delete: ({ item, last }) => (item.issue.labels = item.issue.labels.filter(({ name }) => name !== last)),
    },
    "/repos/{owner}/{repo}/pulls": { post: ({ slug }) => ({ html_url: `https://github.com/${slug}/pull/99` }) },
    "/repos/{owner}/{repo}/pulls/{pull_number}": { get: ({ item }) => item.pull ?? {} },
    "/repos/{owner}/{repo}/pulls/{pull_number}/comments": { get: ({ item }) => item.reviewComments },
    "/repos/{owner}/{repo}/pulls/{pull_number}/reviews": { get: ({ item }) => item.reviews },
    "/repos/{owner}/{repo}/pulls/{pull_number}/files": {
      get: () => [{ status: "modified", filename: "src/cart/main.txt", patch: "@@ -1 +1 @@\n-cart\n+basket" }],
    },
  };

  function answer(method: string, { pathname, searchParams: query }: URL, body: Call["body"]): unknown {
    const [, , owner, repo, , number] = pathname.split("/");
    const slug = `${owner}/${repo}`;
    const item = items.find((one) => one.slug === slug && `${one.issue.number}` === number) as Item;
    for (const [template, methods] of Object.entries(routes)) {
      const found = new RegExp(`^${template.replaceAll(/\{\w+\}/g, "([^/]+)")}$`).exec(pathname);
      const route = (methods as Record<string, (call: Call) => unknown>)[method.toLowerCase()];
      if (!found || !route || (template.includes("_number}") && !item)) continue;
      return route({ slug, item, query, body, last: decodeURIComponent(found.at(-1) ?? "") });
    }
    return undefined;
  }

  const server = createServer(async (request, response) => {
    const { method = "GET", headers } = request;
    const at = new URL(request.url ?? "", url);
    const seen: Seen = { line: `${method} ${at.pathname}${at.search}`, headers };
    requests.push(seen);
    const body = JSON.parse((await text(request)) || "{}");
    function send(status: number, data?: unknown, more: Record<string, string> = {}): void {
      seen.status = status;
      response.writeHead(status, { "content-type": "application/json", ...more }).end(JSON.stringify(data));
    }
    const fault = faults.find(({ match, left }) => left > 0 && match.test(seen.line));
    const data = fault && !fault.isDone ? undefined : answer(method, at, body);
    if (fault) {
      fault.left--;
      return send(fault.status, { message: fault.message ?? "Failed" } satisfies Schema<"basic-error">, fault.headers);
    }
    if (data === undefined) return send(404, { message: "Not Found" });
    if (!Array.isArray(data)) return send(method === "POST" ? 201 : 200, data);
    const more: Record<string, string> = {};
    if (at.pathname === "/notifications") {
      const newest = Math.max(0, ...items.map(({ notifiedAt }) => Date.parse(notifiedAt ?? "") || 0));
      Object.assign(more, {
        "last-modified": new Date(newest).toUTCString(),
        "x-poll-interval": `${state.pollInterval}`,
      });
      if (headers["if-modified-since"] === more["last-modified"]) return send(304, undefined, more);
    }
    const page = Number(at.searchParams.get("page") ?? 1);
    at.searchParams.set("page", `${page + 1}`);
    if (data.length > page * state.pageSize) {
      more.link = `<${state.pagesAt || url}${at.pathname}${at.search}>; rel="next"`;
    }
    send(200, data.slice((page - 1) * state.pageSize, page * state.pageSize), more);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  function open(login: string, body: string, { slug = "acme/shop", title = "A question" } = {}) {
    const number = items.length + 1;
    const html_url = `https://github.com/${slug}/issues/${number}`;
    const issue: Item["issue"] = { number, title, html_url, state: "open", labels: [{ name: "bug" }] };
    const item: Item = { slug, issue, comments: [], events: [], reviewComments: [], reviews: [] };
    Object.assign(issue, said(item, login, body), { html_url });
    items.push(item);
    return Object.assign(item, {
      comment: (by: string, words: string) => item.comments.push(said(item, by, words)),
      reviewComment: (by: string, words: string) =>
        item.reviewComments.push({ ...said(item, by, words), path: "a.txt" }),
      review(by: string, words: string) {
        const review = said(item, by, words);
        item.reviews.push({ ...review, submitted_at: review.created_at });
      },
      assign(by: string) {
        const [{ id, created_at }, me] = [said(item, by, ""), userOf(state.me)];
        item.events.push({ id, created_at, event: "assigned", actor: me, assignee: me, assigner: userOf(by) });
      },
      askTeam(by: string, team: string) {
        const [{ id, created_at }, actor] = [said(item, by, ""), userOf(by)];
        const request = { review_requester: actor, requested_team: { slug: team } };
        item.events.push({ id, created_at, event: "review_requested", actor, ...request });
      },
      /** Makes it a pull request. Nobody is notified. */
      push(sha: string, from: string = slug) {
        Object.assign(issue, { pull_request: {}, updated_at: tick() });
        item.pull = { head: { sha, repo: { full_name: from } } };
      },
      close: () => Object.assign(issue, { state: "closed", updated_at: tick() }),
      label: (by: string, name: string) => label(item, by, name),
      labels: () => issue.labels.map(({ name }) => name),
      replies: () => item.comments.flatMap((one) => (one.user?.login === state.me ? (one.body ?? "") : [])),
    });
  }

  return Object.assign(state, {
    url,
    requests,
    open,
    /** Answers the next requests whose method and path match with this. */
    fail: (match: RegExp, fault: Fault) => void faults.push({ ...fault, match, left: fault.times ?? 1 }),
    mend: () => void faults.splice(0),
    writes: () => requests.flatMap(({ line }) => (line.startsWith("GET") ? [] : line)),
  });
}
