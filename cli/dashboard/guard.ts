/**
 * Who may talk to the server. Any web page can send requests to a loopback port, and any local user can connect to it.
 * The token is never a cookie, because browsers send those to every port of a host.
 */
import { timingSafeEqual } from "node:crypto";
import type { Context, MiddlewareHandler } from "hono";
import { secureHeaders } from "hono/secure-headers";

const SELF = ["'self'"];
const NONE = ["'none'"];

export const securityHeaders = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    fontSrc: SELF,
    imgSrc: SELF,
    connectSrc: SELF,
    baseUri: NONE,
    formAction: NONE,
    frameAncestors: NONE,
    requireTrustedTypesFor: ["'script'"],
  },
  referrerPolicy: "no-referrer",
  strictTransportSecurity: false,
  xFrameOptions: "DENY",
});

/** Any port will do, so that `ssh -L` works. It is the name that gives away a site whose DNS points here. */
const LOOPBACK = /^(?:127\.0\.0\.1|localhost)(?::\d+)?$/i;

export const onlyOurOrigin: MiddlewareHandler = async (context, next) => {
  const { host = "", origin = `http://${host}` } = context.req.header();
  if (!LOOPBACK.test(host)) return context.text("The dashboard answers only as 127.0.0.1 or localhost.\n", 403);
  if (origin !== `http://${host}`) return context.text("The dashboard answers only its own page.\n", 403);
  context.header("Cache-Control", "no-store");
  return next();
};

export function hasToken({ req }: Context, token: string): boolean {
  const given = Buffer.from(req.query("token") ?? req.header("authorization")?.replace(/^Bearer /i, "") ?? "");
  return given.length === token.length && timingSafeEqual(given, Buffer.from(token));
}
