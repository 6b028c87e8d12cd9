import { type output, strictObject, type ZodObject, type ZodRawShape, type ZodType } from "zod";
import type { Session } from "../../core/base/session.js";

/** One address under `/api/`. It checks its input, calls an operation, and answers with the result as JSON. */
export interface ApiRoute<Method extends "GET" | "POST" = "GET" | "POST", Input = never, Result = unknown> {
  readonly method: Method;
  readonly input: ZodType;
  run(this: void, input: Input, session: Session, abandoned: AbortSignal): Promise<Result>;
}

function routeFactory<Method extends "GET" | "POST">(method: Method) {
  return <Shape extends ZodRawShape, Result>(
    shape: Shape,
    run: (input: output<ZodObject<Shape>>, session: Session, abandoned: AbortSignal) => Promise<Result>,
  ): ApiRoute<Method, output<ZodObject<Shape>>, Result> => ({ method, input: strictObject(shape), run });
}

/** A route that changes nothing. Its input is the query, so every value is text. */
export const getRoute = routeFactory("GET");

/** A route that changes something. Its input is a JSON body. */
export const postRoute = routeFactory("POST");
