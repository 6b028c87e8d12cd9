import type { ComponentType } from "preact";
import type { ViewProps } from "./location.js";
import { ContextView } from "./views/context/view.js";
import { InboxView, useInboxWaiting } from "./views/inbox/view.js";
import { ItemsView } from "./views/items/view.js";
import { RunsView, useRunsWaiting } from "./views/runs/view.js";
import { TreeView } from "./views/tree/view.js";

export interface View {
  /** Its name in the address. */
  readonly id: string;
  readonly title: string;
  readonly Component: ComponentType<ViewProps>;
  /** A hook that counts what waits for a person there. The count shows on the view's tab and in the page's title. */
  readonly useWaiting?: () => number | undefined;
}

/** The tabs, in order. */
export const VIEWS: readonly [View, ...View[]] = [
  { id: "context", title: "Context", Component: ContextView },
  { id: "items", title: "Items", Component: ItemsView },
  { id: "tree", title: "Tree", Component: TreeView },
  { id: "runs", title: "Runs", Component: RunsView, useWaiting: useRunsWaiting },
  { id: "inbox", title: "Inbox", Component: InboxView, useWaiting: useInboxWaiting },
];
