/** How each tool reaches the private text beside a team's. */
import type { Vendor } from "../../schema/generated/output/hook.js";
import { CLAUDE_PRIVATE_RULE } from "./claude.js";

export interface PrivateRoute {
  readonly title: string;
  readonly path: string;
  /** The tool whose session-start hook can pass the text on where the route is closed. */
  readonly hookedAs?: Vendor;
}

const ROUTES: readonly PrivateRoute[] = [{ title: "Claude Code", path: CLAUDE_PRIVATE_RULE, hookedAs: "claude" }];

export const routeAt = (path: string): PrivateRoute | undefined => ROUTES.find((route) => path.endsWith(route.path));
