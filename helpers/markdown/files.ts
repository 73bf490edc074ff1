import fs from 'node:fs';
import path from 'node:path';

/** The cases in a folder, sorted. A README and hidden files are none. */
export function caseFiles(dir: string): string[] {
  const names = fs.readdirSync(dir).filter((name) => /\.md$/i.test(name) && !/^(readme\b|\.)/i.test(name));
  return names.sort().map((name) => path.join(dir, name));
}

export const caseName = (file: string): string => path.basename(file).replace(/\.md$/i, '');
