/** An HTTP error in place of an answer. */
export interface Fault {
  /** The HTTP status, from 400 to 599. */
  status: number;
  /** How many attempts fail. By default one, or all of them when no turn follows. */
  times?: number;
  /** Seconds, sent as `retry-after`. */
  retryAfter?: number;
  message?: string;
}

/** A fault of the connection itself. */
export interface LineFault extends Pick<Fault, 'times'> {
  line: 'cut' | 'stall';
}
