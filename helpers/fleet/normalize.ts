import { stripAnsi } from '../libraries/lazy.js';
import { escapeRegExp } from '../text/pattern.js';

const ROOT = '<scenario-root>';

/** A path up to a workspace's folder in `.e2e-runs`. One with spaces is only known through `root`. */
const ANY_ROOT = /(?:\b[A-Za-z]:)?(?:\/[^\s/"'`]+)*\/+\.e2e-runs\/+[^\s/"'`]+-\d{13}/g;

/**
 * Output as it reads on every system: no ANSI codes, `\n` line ends, `/` in paths, and `<scenario-root>` in
 * place of `root` and of any workspace in `.e2e-runs`.
 */
export function normalizeOutputForAssertions(text: string, root?: string): string {
  const plain = stripAnsi(text)
    .replace(/\r+\n?/g, '\n')
    .replace(/\\+/g, '/');
  const folders = root
    ?.split(/[\\/]+/)
    .join('/')
    .replace(/\/$/, '');
  const named = folders ? plain.replace(new RegExp(escapeRegExp(folders), 'g'), ROOT) : plain;
  return named.includes('.e2e-runs') ? named.replace(ANY_ROOT, ROOT) : named;
}
