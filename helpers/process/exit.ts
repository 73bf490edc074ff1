/** How a program ended: with a code or by a signal, never both. */
export interface Exit {
  exitCode: number | null;
  signal: NodeJS.Signals | null;
  durationMs: number;
}

/** `exited with code 1 after 412 ms` */
export function describeExit({ exitCode, signal, durationMs }: Exit): string {
  const how = signal ? `was killed by ${signal}` : `exited with code ${exitCode}`;
  return `${how} after ${Math.round(durationMs)} ms`;
}
