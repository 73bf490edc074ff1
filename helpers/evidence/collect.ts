import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import path from 'node:path';
import { messageOf } from '../text/json.js';
import type { Secrets } from '../text/secrets.js';
import { readRegularFile } from '../files/regular-file.js';

const MEGABYTE = 2 ** 20;
const LIMITS = { fileBytes: MEGABYTE, totalBytes: 10 * MEGABYTE, files: 100 };

interface CollectedFile {
  /** `<label>/<path in the folder>` */
  name: string;
  extension: string;
  body: Buffer;
  isText: boolean;
}

/** The files of some folders, by label, masked and within the limits. Links are not followed. */
export function collectFiles(
  folders: Record<string, string>,
  secrets: Secrets,
): { files: CollectedFile[]; leftOut: string[] } {
  const files: CollectedFile[] = [];
  const leftOut: string[] = [];
  let totalBytes = 0;

  const take = (file: string, name: string): string | undefined => {
    const stats = fs.lstatSync(file, { throwIfNoEntry: false });
    if (!stats) return undefined;
    if (stats.isDirectory()) {
      for (const entry of fs.readdirSync(file).sort())
        visit(path.join(file, entry), `${name}/${secrets.mask(entry)}`);
      return undefined;
    }
    if (!stats.isFile()) return 'not a regular file';
    if (stats.size > LIMITS.fileBytes) return `${stats.size} bytes, and the limit for a file is 1 MB`;
    if (totalBytes + stats.size > LIMITS.totalBytes || files.length >= LIMITS.files) {
      return 'over the limit of 100 files and 10 MB';
    }
    totalBytes += stats.size;
    const bytes = readRegularFile(file);
    const isText = isUtf8(bytes) && !bytes.includes(0);
    const encoding = isText ? 'utf8' : 'latin1';
    const body = Buffer.from(secrets.mask(bytes.toString(encoding)), encoding);
    // A text file gets .txt, so that a report never serves a subject's HTML or SVG as a page.
    files.push({ name, extension: isText ? '.txt' : '.bin', body, isText });
    return undefined;
  };

  const visit = (file: string, name: string): void => {
    try {
      const reason = take(file, name);
      if (reason) leftOut.push(`${name}: ${reason}`);
    } catch (error) {
      leftOut.push(`${name}: ${secrets.mask(messageOf(error))}`);
    }
  };

  for (const [label, dir] of Object.entries(folders)) {
    if (fs.existsSync(dir)) visit(dir, label);
    else leftOut.push(`${label}: the folder has been deleted`);
  }
  return { files, leftOut };
}
