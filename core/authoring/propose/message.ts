/** What the commit and the pull request say. Anyone may read both, so neither shows a secret or a local path. */
import type { Proposal } from "../../../schema/generated/output/propose.js";
import { inlineText } from "../../formats/markdown/inline.js";
import { withoutSecrets } from "../../install/trust/secrets.js";
import type { Checkout } from "../../sources/git/checkout.js";
import { git } from "../../sources/git/command.js";

export interface ProposalMessage {
  readonly title: string;
  readonly commit: string;
  readonly body: string;
}

const HOSTED =
  /^(?:(?!file:)[a-z][\w+.-]*:\/\/(?:[^/]*@)?([^/@]+)\/|(?:[^/]*@)?([^/\\:@]{2,}):(?![/:]))([^?#@\s]+?)(?:\.git)?\/?(?:[?#].*)?$/i;
const HANDLE = /^[\w.-]+(?:\/[\w.-]+)?$/;

/** `host/path@commit`, or as much of it as is known. */
async function originOf(checkout: Checkout): Promise<string | undefined> {
  const [url = "", commit] = await Promise.all([
    git(checkout.folder, ["config", "remote.origin.url"]).tryText(),
    git(checkout.folder, ["rev-parse", "--verify", "--quiet", "HEAD"]).tryText(),
  ]);
  const [, urlHost, scpHost, path] = HOSTED.exec(url.trim()) ?? [];
  return [path && `${urlHost ?? scpHost}/${path}`, commit?.trim()].filter(Boolean).join("@") || undefined;
}

export async function messageFor({ files, owners }: Proposal, checkout?: Checkout, why = ""): Promise<ProposalMessage> {
  const origin = checkout && (await originOf(checkout));
  const others = files.length > 1 ? ` and ${files.length - 1} more` : "";
  const text = (await withoutSecrets(why)).replaceAll("\r\n", "\n").trim() || `Update ${files[0]}${others}`;
  const [title = "", ...rest] = text.split("\n");
  const named = owners.map((owner) => (HANDLE.test(owner) ? `@${owner}` : inlineText(owner))).join(", ");
  const trailers = [named && `Owners: ${named}`, origin && `Origin: ${origin}`].filter(Boolean);
  const paragraphs = (...texts: string[]): string => texts.filter(Boolean).join("\n\n");
  const reason = rest.join("\n").trim();
  return {
    title,
    commit: `${paragraphs(title, reason, trailers.join("\n"))}\n`,
    body: paragraphs(reason, files.map((file) => `- ${inlineText(file)}`).join("\n"), trailers.join("\n")),
  };
}
