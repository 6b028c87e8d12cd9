/** The part of the API that the Runs and Inbox views use. None of it starts an agent. */
import { boolean, string } from "zod";
import { approve } from "../../core/ops/approve.js";
import { inboxPause, inboxResume, inboxStatus } from "../../core/ops/inbox/status.js";
import { runsChanges } from "../../core/ops/runs/changes.js";
import { refuseStale, runsAnswer, runsWithdraw } from "../../core/ops/runs/decide.js";
import { runsDetail, runsRevision } from "../../core/ops/runs/detail.js";
import { runsList, runsWaiting } from "../../core/ops/runs/list.js";
import { getRoute, postRoute } from "./route.js";

const id = string();
const updatedAt = string();
const deny = boolean();
/** `approve` takes any start of a hash, the empty one too. */
const hash = string().length(64);

/** `approve` decides whatever is open, so each route first checks that it is still what the page showed. */
export const RUN_ROUTES = {
  runs: getRoute({}, (_, session) => runsList(session)),
  run: getRoute({ id }, (input, session) => runsDetail({ ...session, ...input })),
  runsWaiting: getRoute({}, (_, session) => runsWaiting(session)),
  runChanges: getRoute({ id }, (input, session) => runsChanges({ ...session, ...input })),
  revision: getRoute({ id }, (input, session) => runsRevision({ ...session, ...input })),
  withdraw: postRoute({ id, updatedAt }, (input, session) => runsWithdraw({ ...session, ...input })),
  reply: postRoute({ id, updatedAt, need: string(), text: string().trim().min(1) }, (input, session) =>
    runsAnswer({ ...session, ...input }),
  ),
  sign: postRoute({ id, hash, deny }, async (input, session) => {
    const { status } = await runsDetail({ ...session, id: input.id });
    const isOpen = status === "waiting" || (await runsRevision({ ...session, id: input.id })).revised;
    if (!isOpen) refuseStale(`the plan of \`${input.id}\` has been decided meanwhile`);
    return approve({ ...session, ...input, plan: true });
  }),
  answer: postRoute(
    { id, need: string(), deny, hash: hash.optional(), note: string().optional() },
    async ({ need, ...input }, session) => {
      const { status } = await runsDetail({ ...session, id: input.id });
      if (status === "waiting") refuseStale(`the plan of \`${input.id}\` was edited, and waits for approval`);
      return approve({ ...session, ...input, needs: [need] });
    },
  ),
  inbox: getRoute({}, (_, session) => inboxStatus(session)),
  pause: postRoute({}, (_, session) => inboxPause(session)),
  resume: postRoute({}, (_, session) => inboxResume(session)),
};
