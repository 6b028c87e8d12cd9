export interface WriteFault {
  root: string;
  at?: number;
  fault?: string;
}

/** Returns the function that stops watching, which gives the calls that were seen. */
export function watchWrites(fault: WriteFault): () => string[];
