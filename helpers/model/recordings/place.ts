import { createHash } from 'node:crypto';
import path from 'node:path';
import { slug } from '../../workspace/folders.js';

/** A recording's file in `dir`. The hash tells apart titles that have the same slug. */
export function recordingFile(dir: string, titles: string[], provider: string | undefined): string {
  const hash = createHash('sha1').update(JSON.stringify(titles)).digest('hex').slice(0, 6);
  return path.join(dir, `${slug(titles.at(-1) ?? '')}-${hash}${provider ? `.${slug(provider)}` : ''}.json`);
}
