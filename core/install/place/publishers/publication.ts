/** What a site generator or a packager takes from a project, and what its config excludes. */
import type { Matcher } from "./patterns.js";

/** One site or package. */
export interface Publication {
  /** The folder that it is made from, if that is not the config's own. The matchers take paths from there. */
  readonly base?: string;
  /** What the tool would take if nothing were excluded. Default: every file. */
  readonly includes?: Matcher;
  readonly excludes: Matcher;
}

/** `sibling` gives the text of another file in the config's folder, which is empty if there is none. */
export type ConfigReader = (text: string, sibling: (name: string) => string) => Promise<Publication[]>;

export interface Publisher {
  /** The names that its config file can have. */
  readonly files: readonly string[];
  readonly read: ConfigReader;
}
