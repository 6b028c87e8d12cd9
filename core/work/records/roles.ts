import type { PlannedWorker, Role } from "../../../schema/generated/plan.js";

type HasRole = Pick<PlannedWorker, "archetype">;

/** These make the change, and the gates wait for them. */
export const isBuilder = ({ archetype }: HasRole): boolean => archetype === "implementer" || archetype === "fixer";

/** Their verdict is a gate. */
export const isReviewer = ({ archetype }: { readonly archetype: string }): boolean =>
  ["integrator", "tester", "reviewer"].includes(archetype);

export const isWriter = (worker: HasRole): boolean =>
  isBuilder(worker) || ["integrator", "tester", "resolver"].includes(worker.archetype);

/** The roles that a plan or a proposal may ask for. The engine adds the others. */
export const PLANNABLE_ROLES: readonly Role[] = ["implementer", "integrator", "tester", "reviewer", "researcher"];
