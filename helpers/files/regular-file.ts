import fs from 'node:fs';

/** Whether there is a regular file at that path, or a link to one. */
export function isRegularFile(file: string): boolean {
  try {
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

/**
 * Reads a path that a subject could have put anything at. Reading a FIFO or a device may never end, and no timeout
 * can stop a synchronous call, so all but a regular file throws.
 */
export function readRegularFile(file: string): Buffer {
  const refuseUnless = (stats: fs.Stats): void => {
    if (!stats.isFile()) throw new Error(`${file} is not a regular file`);
  };
  // Merely opening a FIFO would release a writer that waits at it.
  refuseUnless(fs.statSync(file));
  const descriptor = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
  try {
    refuseUnless(fs.fstatSync(descriptor));
    return fs.readFileSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}
