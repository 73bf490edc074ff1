import path from 'node:path';
import { fileURLToPath } from 'node:url';

export interface CallSite {
  file: string;
  line: number;
  column: number;
}

const packageRoot = fileURLToPath(new URL('../..', import.meta.url));
const OWN_FOLDERS = ['helpers', 'fixtures'].map((folder) => path.join(packageRoot, folder) + path.sep);
const FRAMES_SEARCHED = 12;

/** The innermost line on the stack that is not the harness's: where the test made this call. */
export function callSite(): CallSite | undefined {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = FRAMES_SEARCHED;
  const stack = new Error().stack ?? '';
  Error.stackTraceLimit = limit;

  for (const frame of stack.split('\n')) {
    const found = /^\s*at (?:async )?(?:[^(/\\]* \()?(.+?):(\d+):(\d+)\)?$/.exec(frame);
    if (!found?.[1]) continue;
    const file = found[1].startsWith('file:') ? fileURLToPath(found[1]) : found[1];
    const foreign = !path.isAbsolute(file) || file.includes(`${path.sep}node_modules${path.sep}`);
    if (foreign || OWN_FOLDERS.some((folder) => file.startsWith(folder))) continue;
    return { file, line: Number(found[2]), column: Number(found[3]) };
  }
  return undefined;
}

export function describeSite(site: CallSite): string {
  return `${path.relative(process.cwd(), site.file).replaceAll('\\', '/')}:${site.line}`;
}
