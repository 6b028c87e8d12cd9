/** Reads a planner's answer. Other spellings and places of its keys are accepted, and anything ambiguous is refused. */
import type { PlannerAnswer } from "../../../schema/generated/planner-answer.js";
import validate from "../../../schema/generated/validate-planner-answer.cjs";
import schema from "../../../schema/planner-answer.schema.json" with { type: "json" };
import { isObject, listOf } from "../../base/records.js";
import { describeSchema, fitToSchema } from "../runners/answer-schema.js";

export const PLANNER_ANSWER_SCHEMA: object = schema;

type Loose = Record<string, unknown>;

/** A bare text stands for an object with that one key. */
const objectsOf = (value: unknown, key: string): Loose[] =>
  listOf(value).map((item) => (isObject(item) ? item : { [key]: item }));

function rearrange(answer: Loose): Loose {
  const all = { ...answer, ...(isObject(answer.brief) && answer.brief) };
  const criteria = objectsOf([all.successCriteria, all.acceptanceCriteria].flatMap(listOf), "criterion");
  const open = all.status === "blocked" ? all.unresolved : undefined;
  const brief = {
    ...all,
    inputs: all.inputs && objectsOf(all.inputs, "name"),
    successCriteria: criteria.map(({ criterion }) => criterion),
  };
  return {
    brief: all.goal === undefined && !isObject(answer.brief) ? undefined : brief,
    route: all.route,
    units: objectsOf(all.units ?? all.repositories, "id"),
    gates: [...objectsOf(all.gates, "criterion"), ...criteria.filter((one) => one.verificationMethod ?? one.command)],
    questions: objectsOf(all.questions ?? all.question ?? open, "question").map((one) => ({
      question: one.question ?? one.text,
      recommendedAnswer: one.recommendedAnswer ?? one.recommended ?? all.recommendedAnswer ?? all.recommended,
    })),
  };
}

export function readPlannerAnswer(given: unknown): { answer: PlannerAnswer } | { problem: string } {
  if (!isObject(given)) return { problem: "it gave no JSON object as its answer" };
  const answer = fitToSchema(rearrange(given), schema);
  if (!validate(answer)) return { problem: (validate.errors ?? []).map(describeSchema).join("; ") };
  if (answer.questions?.length) return { answer };
  if (given.status === "blocked") return { problem: `it is blocked: ${JSON.stringify(given.summary ?? "")}` };
  return answer.brief ? { answer } : { problem: "its answer has neither a brief with a `goal` nor a question" };
}
