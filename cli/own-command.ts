/** Only `scripts/build-binary.ts` defines this. */
declare const IS_EXECUTABLE: true | undefined;

/** The program and arguments that start this `contexts` again. The executable has no script to name. */
export function ownCommand(...args: string[]): [program: string, ...args: string[]] {
  const script = typeof IS_EXECUTABLE === "undefined" ? process.argv.slice(1, 2) : [];
  return [process.execPath, ...script, ...args];
}
