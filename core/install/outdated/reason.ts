/** One thing that has changed since the lock was written. */
export interface OutdatedReason {
  readonly path: string;
  readonly message: string;
  readonly targets: readonly string[];
  /** Only where `sync` is not the way out. */
  readonly hint?: string;
}
