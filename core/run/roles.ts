import type { Role } from "../../schema/generated/plan.js";

interface HasRole {
  readonly archetype: Role;
}

/** These make the change, and the gates wait for them. */
export const builds = ({ archetype }: HasRole): boolean => archetype === "implementer" || archetype === "fixer";

/** Their verdict is a gate. */
export const judges = ({ archetype }: { readonly archetype: string }): boolean =>
  ["integrator", "tester", "reviewer"].includes(archetype);

export const writes = (worker: HasRole): boolean =>
  builds(worker) || ["integrator", "tester", "resolver"].includes(worker.archetype);

/** The roles that a plan or a proposal may ask for. The engine sends the others. */
export const PLANNABLE: readonly Role[] = ["implementer", "integrator", "tester", "reviewer", "researcher"];
