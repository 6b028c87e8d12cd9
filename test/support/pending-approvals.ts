/** Runs and inbox items that wait for a person. */

import type { ItemRecord } from "../../schema/generated/inbox-ledger.js";
import type { Need } from "../../schema/generated/output/run.js";
import { ownedRepo, planned, worker, workspace } from "./runs.js";
import type { Folder } from "./sandbox.js";

export const HOSTILE = `<img src=x onerror="document.title='hit'"></title></style><script>document.title='hit'</script>`;

const humanGate = (id: string, criterion: string) => ({
  id,
  criterion,
  verificationMethod: "approval",
  gateType: "blocking",
});

/** The run `job`, which has stopped at the questions `first` and `second`. */
export async function askingRun() {
  const world = await ownedRepo();
  const gates = [humanGate("first", "The wording is right"), humanGate("second", "Legal has seen it")];
  await planned(world.home, "Change the cart.", () => ({ workers: [worker("cart", ["cart"])], gates }));
  const view = await world.home.json("run", "job", "-y");
  return { ...world, view, needs: view.needsHuman.map(({ id }: Need) => id) };
}

/** Writes the inbox's record. Each item is given by its number and what is special about it. */
export function fillInbox(home: Folder, items: Record<number, Partial<ItemRecord>>) {
  const entries = Object.entries(items).map(([number, item]) => [
    `acme/shop#${number}`,
    {
      kind: "issue",
      title: `Issue ${number}`,
      url: `https://github.com/acme/shop/issues/${number}`,
      state: "human",
      updatedAt: "2026-01-05T10:00:00Z",
      handled: [],
      reason: item.state === "done" ? undefined : "Someone must choose",
      ...item,
    },
  ]);
  const record = { version: 1, repos: ["acme/shop"], poll: {}, due: [], items: Object.fromEntries(entries) };
  home.write({ ".git/contexts/inbox/ledger.json": JSON.stringify(record) });
}

/** The run `job` of `api`, which has stopped at a proposal. `web` is listed, and is not in the plan. */
export async function proposingRun(spawn = {}) {
  const world = workspace({ api: "", web: "test: 'true', setup: echo ready" });
  await planned(world.home, "Change api.");
  world.agent.script({
    api: { result: { spawn: [{ name: "docs", brief: "Document it.", inScope: false, ...spawn }] } },
  });
  const view = await world.home.json("run", "job", "-y");
  const editManifest = (from: string, to: string) =>
    world.home.write({ "contexts.yml": world.home.read("contexts.yml").replace(from, to) });
  return { ...world, view, need: view.needsHuman[0], editManifest };
}

/** The approved plan `job`, whose runner `local` starts the project's `agent.sh`. */
export async function scriptRun() {
  const world = workspace({ api: "test: 'true'" }, "  local: { command: [sh, agent.sh] }\n");
  world.home.write({ "agent.sh": "# An agent.\n" });
  await planned(world.home, "Change api.");
  await world.home.ok("approve", "job");
  return world;
}
