import path from 'node:path';
import { fileURLToPath } from 'node:url';

/** A place in a test's source. */
export interface CallSite {
  file: string;
  line: number;
  column: number;
}

const packageRoot = fileURLToPath(new URL('../..', import.meta.url));
const OWN_FOLDERS = ['helpers', 'fixtures'].map((folder) => path.join(packageRoot, folder) + path.sep);
const FRAMES_SEARCHED = 24;

/** Formatting a stack goes through source maps and is slow, so each distinct stack is formatted once. */
const knownSites = new Map<string, CallSite | undefined>();

/** The innermost line on the stack that is not the harness's: where the test made this call. */
export function callSite(): CallSite | undefined {
  const positions = (_error: Error, frames: NodeJS.CallSite[]): string =>
    frames.map((frame) => `${frame.getFileName()}:${frame.getPosition()}`).join();
  const key = currentStack(positions);
  if (!knownSites.has(key)) knownSites.set(key, siteIn(currentStack()));
  return knownSites.get(key);
}

/** Like `callSite`, for a call that is seldom asked about: the slow part is left until then. */
export function laterCallSite(): () => CallSite | undefined {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = FRAMES_SEARCHED;
  const here = new Error();
  Error.stackTraceLimit = stackTraceLimit;
  return () => siteIn(here.stack ?? '');
}

function currentStack(format?: (error: Error, frames: NodeJS.CallSite[]) => string): string {
  // eslint-disable-next-line @typescript-eslint/unbound-method
  const { stackTraceLimit, prepareStackTrace } = Error;
  Object.assign(Error, { stackTraceLimit: FRAMES_SEARCHED, prepareStackTrace: format ?? prepareStackTrace });
  const { stack = '' } = new Error();
  Object.assign(Error, { stackTraceLimit, prepareStackTrace });
  return stack;
}

function siteIn(stack: string): CallSite | undefined {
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
