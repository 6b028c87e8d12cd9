import path from "node:path";
import type { output, ZodObject, ZodRawShape } from "zod";
import type { Session } from "../../core/base/session.js";
import { findProject } from "../../core/install/disk/project.js";
import type { Lines } from "../ui/terminal.js";

/** What the server was started with. */
export interface McpServerOptions {
  readonly session: Session;
  /** Whom a call is about when it names no agent. */
  readonly agent: string | undefined;
  /** A search awaits this, so as not to build the index a second time. */
  readonly indexed: Promise<unknown>;
}

export interface McpTool<Shape extends ZodRawShape = ZodRawShape> {
  readonly title: string;
  /** For the model: what it gets, and when to ask. */
  readonly description: string;
  readonly input: Shape;
  /** It saves a file. */
  readonly writes?: true;
  /** The paragraphs of the answer. Empty ones are dropped. */
  run(input: output<ZodObject<Shape>>, options: McpServerOptions): Promise<readonly Lines[]>;
}

/** Infers the types of a tool's input from its declaration. */
export function defineTool<Shape extends ZodRawShape>(tool: McpTool<Shape>): McpTool {
  return tool as McpTool;
}

/** Answers give paths from the project's root, and a model cannot know where the server was started. */
export function withProjectRoot(session: Session, paths: readonly string[]): string[] {
  const { root } = findProject(session);
  // Not `path.resolve`, which would fold `link/..` before the link is followed.
  return paths.map((typed) => (path.isAbsolute(typed) ? typed : root + path.sep + typed));
}
