import type { ToolTokens, WhyResult } from "../../schema/generated/output/why.js";
import { table } from "./table.js";
import { paint } from "./terminal.js";

const figure = (tokens: number): string => String(tokens).replaceAll(/\B(?=(?:\d{3})+$)/g, ",");

function sharesOf(tool: ToolTokens): string {
  const shares = (["rules", "skills"] as const).flatMap((kind) =>
    tool[kind] ? `${figure(tool[kind])} in ${kind}` : [],
  );
  return shares.length > 0 ? paint("dim", shares.join(", ")) : "";
}

export function tokenLines({ tools }: WhyResult): string[] {
  const most = Math.max(...tools.map(({ tokens }) => tokens));
  if (most === 0) return [];
  const rows = tools.map((tool) => [tool.name, figure(tool.tokens).padStart(figure(most).length), sharesOf(tool)]);
  return ["", paint("bold", "Tokens always loaded (estimated)"), ...table(rows, "  ")];
}
