import fs from 'node:fs';

/** As much as a pipe holds. Each read writes over the last. */
export const scratch = Buffer.alloc(65_536);

/** What a descriptor that does not block has to read. */
export function readNow(fd: number): Buffer {
  try {
    return scratch.subarray(0, fs.readSync(fd, scratch));
  } catch {
    // EIO or EAGAIN: it is empty.
    return scratch.subarray(0, 0);
  }
}
