/** The HTTP routes of the server. Every request reads the disk again. */
import { type Context, Hono } from "hono";
import { prettifyError } from "zod";
import { ContextsError, errorData, toContextsError } from "../../core/base/error.js";
import type { Session } from "../../core/base/session.js";
import { findWorkspace, projectOf } from "../../core/install/fleet/workspace.js";
import { about } from "./about.js";
import { hasToken, onlyOurOrigin, securityHeaders } from "./guard.js";
import type { ApiRoute } from "./route.js";
import { ROUTES } from "./routes.js";

/** The page, which the build puts here. */
declare const PAGE_FILES: Readonly<Record<string, { readonly type: string; readonly base64: string }>>;

export interface AppOptions {
  readonly session: Session;
  /** Whether it shows a fleet. A request then names its repo with `?repo=`. */
  readonly recursive: boolean;
  readonly token: string;
}

const CHALLENGE = { "WWW-Authenticate": "Bearer" };
const files = new Map(Object.entries(PAGE_FILES));

function sendFile(context: Context, name: string, status: 200 | 401 = 200): Response | Promise<Response> {
  const file = files.get(name);
  if (!file) return context.notFound();
  const headers = { "Content-Type": file.type, ...(status === 401 && CHALLENGE) };
  return context.body(Buffer.from(file.base64, "base64"), status, headers);
}

async function sessionIn(repo: string | undefined, { session, recursive }: AppOptions): Promise<Session> {
  if (repo === undefined) return session;
  const member = recursive && (await findWorkspace(session)).members.find((known) => known.path === repo);
  if (member) return { ...session, cwd: projectOf(member).root };
  throw new ContextsError("usage", `\`${repo}\` is not one of this dashboard's repos`, {
    hint: "`contexts dashboard -r` lists them",
  });
}

async function answer(context: Context, route: ApiRoute, options: AppOptions): Promise<Response> {
  const { token: _token, repo, ...query } = context.req.query();
  const given = route.method === "GET" ? query : await context.req.json().catch(() => undefined);
  const { data, error } = route.input.safeParse(given);
  if (error) throw new ContextsError("usage", prettifyError(error));
  return context.json((await route.run(data as never, await sessionIn(repo, options), context.req.raw.signal)) ?? {});
}

export function createApp(options: AppOptions): Hono {
  const { token } = options;
  const app = new Hono().use(securityHeaders, onlyOurOrigin);
  // A reload has no token in its address. The refusal is the page, which holds no data and has the token stored.
  app.get("/", (context) => sendFile(context, "index.html", hasToken(context, token) ? 200 : 401));
  app.get("/assets/:name", (context) => sendFile(context, context.req.param("name")));
  app.use(async (context, next) => {
    if (hasToken(context, token)) return next();
    const hint = "open the address that `contexts dashboard` printed; each launch has its own";
    const error = new ContextsError("usage", "the dashboard's token is missing or wrong", { hint });
    return context.json({ error: errorData(error) }, 401, CHALLENGE);
  });
  app.get("/api/about", (context) => context.json(about(options.session, options.recursive)));
  for (const [name, route] of Object.entries<ApiRoute>(ROUTES)) {
    app.on(route.method, `/api/${name}`, (context) => answer(context, route, options));
    app.all(`/api/${name}`, (context) => context.text(`Use ${route.method}.\n`, 405, { Allow: route.method }));
  }
  return app.onError((thrown, context) => {
    const error = toContextsError(thrown);
    return context.json({ error: errorData(error) }, error.exitCode === 1 ? 500 : error.exitCode === 2 ? 400 : 409);
  });
}
