import type { Session } from "../../base/session.js";
import type { Project } from "../../install/disk/project.js";
import { createPolicyOpener, createSourceLoader, type SourceLoader } from "../../install/resolve/source-loader.js";
import { folderAt } from "../../sources/folder-at-commit.js";
import type { Checkout } from "../../sources/git/checkout.js";
import type { Pin, SourceAddress } from "../../sources/open.js";
import type { Snapshot } from "../../sources/snapshot.js";
import { sourceFolderInCheckout } from "./source-folder.js";

/** Reads the sources that lie in this repository from a commit, and all others as usual. */
export function sourceLoaderAt(project: Project, checkout: Checkout, commit: string, session: Session): SourceLoader {
  const opener = createPolicyOpener(project, session);

  async function open(address: SourceAddress, pin: Pin): Promise<Snapshot> {
    const folder = pin.commit ? undefined : sourceFolderInCheckout(project, checkout, address);
    const committed = folder === undefined ? undefined : await folderAt(checkout, commit, folder);
    return committed?.paths.length ? committed : opener.open(address, pin);
  }
  return createSourceLoader(project, session, { ...opener, open });
}
