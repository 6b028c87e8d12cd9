/** The rounds in which a planner drafts a brief and a person answers what it could not find out. */
import type { Brief } from "../../../schema/generated/plan.js";
import type { PlannerAnswer, PlannerQuestion } from "../../../schema/generated/planner-answer.js";

/** A question with what became of it. With no `answer` it is left for later. */
export interface AnsweredQuestion extends PlannerQuestion {
  readonly answer?: string;
  readonly isAssumed: boolean;
}

export interface InterviewRound {
  readonly settled: readonly AnsweredQuestion[];
  /** What it answered the last time. */
  readonly draft?: PlannerAnswer;
  readonly mayAsk: boolean;
}

export type BriefDraft = PlannerAnswer & { readonly brief: Brief };

/** Gives a person's answer. An empty one takes the recommendation. */
export type Ask = (question: PlannerQuestion) => Promise<string>;

const MOST_QUESTIONS = 5;

const assume = (question: PlannerQuestion): AnsweredQuestion => ({
  ...question,
  answer: question.recommendedAnswer || undefined,
  isAssumed: true,
});

/** What was asked goes on record whether or not the planner has put it there. */
function withAnswers(brief: Brief, settled: readonly AnsweredQuestion[]): Brief {
  const joined = <T>(own: readonly T[] = [], more: readonly T[] = []): T[] | undefined =>
    own.length + more.length > 0 ? [...new Set([...own, ...more])] : undefined;
  const [told, open] = [settled.filter(({ isAssumed }) => !isAssumed), settled.filter(({ isAssumed }) => isAssumed)];
  return {
    ...brief,
    inputs: joined(
      brief.inputs?.filter(({ name }) => told.every(({ question }) => question !== name)),
      told.map(({ question, answer }) => ({ name: question, source: "user", value: answer })),
    ),
    assumptions: joined(
      brief.assumptions,
      open.flatMap(({ question, answer }) => (answer ? `${question} ${answer}` : [])),
    ),
    deferredDecisions: joined(
      brief.deferredDecisions,
      open.flatMap(({ question, answer }) => (answer ? [] : question)),
    ),
  };
}

/** `undefined` if the planner never comes to a brief. */
export async function interview(
  consult: (round: InterviewRound) => Promise<PlannerAnswer>,
  ask: Ask | undefined,
): Promise<BriefDraft | undefined> {
  const settled: AnsweredQuestion[] = [];
  const most = ask ? MOST_QUESTIONS : 1;
  let draft: PlannerAnswer | undefined;
  for (let round = 0; ; round++) {
    const mayAsk = round < most;
    draft = await consult({ settled, draft, mayAsk });
    const { brief, questions = [] } = draft;
    const fresh = questions.filter(({ question }) => settled.every((other) => other.question !== question));
    const [first] = fresh;
    if (first && ask && mayAsk) {
      const answer = (await ask(first)).trim() || first.recommendedAnswer;
      settled.push(answer ? { ...first, answer, isAssumed: false } : assume(first));
      continue;
    }
    settled.push(...fresh.map(assume));
    if (brief) return { ...draft, brief: withAnswers(brief, settled) };
    if (!first || !mayAsk) return undefined;
  }
}
