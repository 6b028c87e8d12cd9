/** Shows what would happen and asks. The prompt library loads only now, as most runs ask nothing. */
export async function confirmWith(preview: readonly string[], question: string, initial = true): Promise<boolean> {
  return (await import("./prompts.js")).askToContinue(preview.join("\n"), question, initial);
}
