/** The names that a project has. Each kind loads only its own reader, since a person is waiting on TAB. */
import type { Session } from "../../core/base/session.js";
import { itemId } from "../../core/formats/items/item-id.js";
import type { DynamicValueKind } from "../command.js";

export const DYNAMIC_VALUES: Readonly<Record<DynamicValueKind, (session: Session) => Promise<readonly string[]>>> = {
  async tags(session) {
    const { list } = await import("../../core/ops/list.js");
    const { DEFAULT_TAG } = await import("../../core/formats/manifest/manifest.js");
    return [DEFAULT_TAG, ...(await list(session)).sources.flatMap(({ tags }) => tags)];
  },
  async installed(session) {
    const { list } = await import("../../core/ops/list.js");
    const { sources, entries, items } = await list(session);
    return [...sources.map(({ name }) => name), ...entries.map(({ target }) => target), ...items.map(itemId)];
  },
  async items(session) {
    const { list } = await import("../../core/ops/list.js");
    return (await list(session)).items.map(itemId);
  },
  async held(session) {
    const { list } = await import("../../core/ops/list.js");
    // One that is installed needs approval again when upstream changes it.
    return (await list(session)).items.filter(({ runs }) => runs).map(itemId);
  },
  async tools() {
    return (await import("../../core/tools/registry.js")).CODING_TOOLS.map(({ name }) => name);
  },
  async agents(session) {
    const { contract } = await import("../../core/ops/contract.js");
    return (await contract(session)).agents?.map(({ id }) => id) ?? [];
  },
  async owners(session) {
    const { tree } = await import("../../core/ops/tree.js");
    return (await tree(session)).nodes.flatMap(({ owners }) => owners);
  },
  async runs(session) {
    const { findRunStorage } = await import("../../core/work/records/storage.js");
    const { runIds } = await import("../../core/work/records/run-record.js");
    return runIds(findRunStorage(session));
  },
  async tasks(session) {
    const { findRunStorage } = await import("../../core/work/records/storage.js");
    const { isTaskOpen, tasksOf } = await import("../../core/work/tasks/find.js");
    return tasksOf(findRunStorage(session)).flatMap((task) => (isTaskOpen(task) ? task.run.record.id : []));
  },
  async runners(session) {
    const { findProject, readManifest } = await import("../../core/install/disk/project.js");
    const { BUILT_IN_RUNNERS } = await import("../../core/work/runners/choose.js");
    const { manifest } = await readManifest(findProject(session));
    return [...BUILT_IN_RUNNERS, ...Object.keys(manifest?.runners ?? {})];
  },
};
