/** The API, by address. The page takes its types from this table. */
import { literal, string } from "zod";
import { contract } from "../../core/ops/contract.js";
import { standings } from "../../core/ops/fleet/standings.js";
import { itemEdits, items } from "../../core/ops/items.js";
import { readNode } from "../../core/ops/read-node.js";
import { readPath } from "../../core/ops/read-path.js";
import { compareTag, previewSync, readEdits, readTarget } from "../../core/ops/read-target.js";
import { search, wordsFound } from "../../core/ops/search.js";
import { targets } from "../../core/ops/targets.js";
import { treeMap } from "../../core/ops/tree.js";
import { getRoute, postRoute } from "./route.js";
import { RUN_ROUTES } from "./run-routes.js";
import { askUpstream } from "./upstream.js";

export const ROUTES = {
  items: getRoute({}, (_, session) => items(session)),
  itemEdits: getRoute({ id: string(), scope: literal(["private", "user"]).optional() }, (input, session) =>
    itemEdits({ ...session, ...input }),
  ),
  upstream: postRoute({}, (_, session, abandoned) => askUpstream(session, abandoned)),
  repos: getRoute({}, (_, session) => standings(session)),
  targets: getRoute({}, (_, session) => targets(session)),
  context: getRoute({}, (_, session) => targets({ ...session, withPrivate: true })),
  path: getRoute({ path: string(), tool: string().optional() }, (input, session) => readPath({ ...session, ...input })),
  edits: getRoute({ path: string() }, (input, session) => readEdits({ ...session, ...input })),
  target: getRoute({ target: string() }, (input, session) => readTarget({ ...session, ...input })),
  pending: getRoute({ target: string() }, (input, session) => previewSync({ ...session, ...input })),
  tag: getRoute({ target: string(), tag: string() }, (input, session) => compareTag({ ...session, ...input })),
  tree: getRoute({}, (_, session) => treeMap(session)),
  node: getRoute({ path: string(), query: string().optional() }, async ({ path, query = "" }, session) => {
    const { node } = await readNode({ ...session, path });
    return { node, words: await wordsFound(node.text, query) };
  }),
  search: getRoute({ query: string() }, (input, session) => search({ ...session, ...input, limit: Infinity })),
  contract: getRoute({ agent: string().optional() }, (input, session) => contract({ ...session, ...input })),
  ...RUN_ROUTES,
};
