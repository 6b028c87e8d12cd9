/** Each text is a title, a paragraph that becomes the skill's description, and the steps. `RULES` ends every one. */
import check from "./check.md";
import collect from "./collect.md";
import metrics from "./metrics.md";
import observe from "./observe.md";
import onboarding from "./onboarding.md";
import orchestrate from "./orchestrate.md";
import refine from "./refine.md";
import ship from "./ship.md";
import spec from "./spec.md";
import syncTree from "./sync-tree.md";
import warmUp from "./warm-up.md";
import writeTree from "./write-tree.md";

export { default as RULES } from "./rules.md";

export const SKILLS: Readonly<Record<string, string>> = {
  "warm-up": warmUp,
  collect,
  refine,
  spec,
  check,
  orchestrate,
  observe,
  metrics,
  ship,
  onboarding,
  "sync-tree": syncTree,
  "write-tree": writeTree,
};
