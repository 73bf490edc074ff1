const pending = new Set<() => void>();
let listening = false;

/**
 * Runs `work` when this process exits, unless the returned function is called first. Control+C can end a
 * worker in the middle of a fixture's set-up or teardown, and this is the only code that still runs then.
 */
export function atExit(work: () => void): () => void {
  if (!listening) {
    listening = true;
    process.once('exit', () => {
      for (const each of pending) {
        try {
          each();
        } catch (error) {
          // The work that follows belongs to other tests, whose processes must still be ended.
          console.error(error);
        }
      }
    });
  }
  pending.add(work);
  return () => pending.delete(work);
}
