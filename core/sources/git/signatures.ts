/** Signatures on commits and git tags, which only the user's git can check. `dir` is a bare repository of ours. */
import { writeFileSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { git } from "./command.js";

type ObjectKind = "commit" | "tag";

export async function readObject(dir: string, kind: ObjectKind, id: string): Promise<Buffer | undefined> {
  const { status, stdout } = await git({ gitDir: dir }, ["cat-file", kind, id]).output();
  return status === 0 ? stdout : undefined;
}

/** With a list of SSH keys, a key that merely happens to be in the user's GnuPG keyring must not count. */
function trustOnly(dir: string, signers: readonly string[]): string[] {
  const file = join(dir, "allowed-signers");
  writeFileSync(file, signers.map((key) => `signer ${key}\n`).join(""));
  return [`gpg.ssh.allowedSignersFile=${file}`, `gpg.openpgp.program=${devNull}`, `gpg.x509.program=${devNull}`];
}

/** Why git does not accept the signature, if it does not. The object is written to `gitDir`. */
export async function signatureFault(
  gitDir: string,
  kind: ObjectKind,
  body: Buffer,
  signers?: readonly string[],
): Promise<string | undefined> {
  const id = await git({ gitDir }, ["hash-object", "-w", "--literally", "-t", kind, "--stdin"], { input: body }).line();
  const settings = signers && trustOnly(gitDir, signers);
  const { status, stderr } = await git({ gitDir }, [`verify-${kind}`, id], { settings }).output();
  if (status === 0) return undefined;
  if (!/^(?:gpgsig\S* )?-----BEGIN /m.test(body.toString())) return "is not signed";
  const lastLine = stderr.trim().split("\n").at(-1);
  const reason = lastLine?.replace(/^(?:error|fatal): /, "");
  return `has no good signature by a trusted key${reason ? ` (${reason})` : ""}`;
}
