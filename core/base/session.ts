export type Progress =
  /** A source is being contacted. */
  | { readonly kind: "fetching"; readonly url: string }
  /** Git may now ask for a password on the terminal, so nothing should draw over it. */
  | { readonly kind: "prompting" }
  /** Another run holds the project. */
  | { readonly kind: "waiting" }
  /** A run over many repos has finished with one. */
  | { readonly kind: "project"; readonly path: string; readonly done: number; readonly total: number }
  /** A worker or a gate has begun or ended. */
  | { readonly kind: "step"; readonly message: string }
  /** Detail for `--verbose`. */
  | { readonly kind: "detail"; readonly message: string };

/** The options that every operation takes. */
export interface Session {
  /** Where to look for the project. Default: the working directory. */
  readonly cwd?: string;
  /** Use only the project and the store. */
  readonly offline?: boolean;
  /** Whether a person is there to answer git's prompts. */
  readonly interactive?: boolean;
  readonly onProgress?: (progress: Progress) => void;
  /** The sources that are open, where one run covers many projects. */
  readonly pool?: Map<string, unknown>;
}

export function withPool<Options extends Session>(options: Options): Options {
  return { ...options, pool: new Map() };
}

/** Opens something once for all the projects of a run. */
export function pooled<T>({ pool }: Session, key: string, open: () => T): T {
  if (!pool) return open();
  if (!pool.has(key)) pool.set(key, open());
  return pool.get(key) as T;
}
