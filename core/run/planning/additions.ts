/** A proposal for a unit that is new to the plan brings a boundary and commands that nobody has approved yet. */
import type { Additions, Need } from "../../../schema/generated/run.js";
import { ContextsError } from "../../base/error.js";
import { sha256 } from "../../base/hash.js";
import type { Session } from "../../base/session.js";
import { openNeeds } from "../engine/needs.js";
import type { Run } from "../records.js";
import { openSite, type Site } from "../site.js";
import { deriveTerms, reachOf, type Terms, unitsOf } from "../terms.js";
import { commandsOf } from "../view.js";
import { withProposed } from "./amend.js";

function newUnitsOf(terms: Terms, { proposed }: Need): string[] {
  return (proposed?.units ?? []).filter((id) => unitsOf(terms, [id]).length === 0);
}

/** What a yes to `need` adds to `terms`, given the terms that it would seal. */
export function additionsOf(terms: Terms, amended: Terms, need: Need): Additions | undefined {
  const ids = newUnitsOf(terms, need);
  if (ids.length === 0) return undefined;
  const units = unitsOf(amended, ids);
  const known = new Set(commandsOf(terms).map(({ use, name }) => `${use} ${name}`));
  return {
    hash: sha256(JSON.stringify([units, reachOf(amended, ids)])),
    allow: units.flatMap(({ contract }) => contract.writeBoundary.allow),
    commands: commandsOf(amended).flatMap(({ use, name, command }) => (known.has(`${use} ${name}`) ? [] : command)),
  };
}

/** Notes on each open proposal what it would add, so that a person reads that with the question. The caller saves. */
export async function noteAdditions(run: Run, terms: Terms, session: Session): Promise<void> {
  let site: Site | undefined;
  for (const need of openNeeds(run.record).filter((one) => newUnitsOf(terms, one).length > 0)) {
    try {
      site ??= await openSite(run.home, session);
      const amended = await deriveTerms(site, withProposed(run.record, terms, [need], site.units), session);
      need.additions = additionsOf(terms, amended, need);
    } catch (error) {
      // The unit may not exist, or the project's files may be broken. `approve` reports either.
      if (!(error instanceof ContextsError)) throw error;
      need.additions = undefined;
    }
  }
}
