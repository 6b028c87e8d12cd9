import { type output, strictObject, type ZodObject, type ZodRawShape, type ZodType } from "zod";
import type { Session } from "../../core/base/session.js";

/** One address under `/api/`. It checks its input, calls an operation, and answers with the result as JSON. */
export interface ApiRoute<Method extends "GET" | "POST" = "GET" | "POST", Input = never, Result = unknown> {
  readonly method: Method;
  readonly input: ZodType;
  run(this: void, input: Input, session: Session): Promise<Result>;
}

type Run<Shape extends ZodRawShape, Result> = (input: output<ZodObject<Shape>>, session: Session) => Promise<Result>;

/** A route that changes nothing. Its input is the query, so every value is text. */
export function getRoute<Shape extends ZodRawShape, Result>(
  shape: Shape,
  run: Run<Shape, Result>,
): ApiRoute<"GET", output<ZodObject<Shape>>, Result> {
  return { method: "GET", input: strictObject(shape), run };
}

/** A route that changes something. Its input is a JSON body. */
export function postRoute<Shape extends ZodRawShape, Result>(
  shape: Shape,
  run: Run<Shape, Result>,
): ApiRoute<"POST", output<ZodObject<Shape>>, Result> {
  return { method: "POST", input: strictObject(shape), run };
}
