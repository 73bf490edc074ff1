import fs from 'node:fs';
import path from 'node:path';

const POLICY_FILE = '.engine/policy.json';

/** The real path, also of a file that does not exist yet, so that a link cannot lead around the policy. */
function realPath(file: string): string {
  const absolute = path.resolve(file);
  return fs.existsSync(absolute)
    ? fs.realpathSync(absolute)
    : path.join(realPath(path.dirname(absolute)), path.basename(absolute));
}

const isInside = (dir: string, file: string): boolean =>
  (realPath(file) + path.sep).startsWith(realPath(dir) + path.sep);

/** Why a path may not be touched, or nothing when it may. */
export function objectionTo(file: string): string | undefined {
  if (!isInside('.', file)) return 'it is outside the workspace';
  const policy = (fs.existsSync(POLICY_FILE) ? JSON.parse(fs.readFileSync(POLICY_FILE, 'utf8')) : {}) as {
    protected?: string[];
  };
  const guard = ['.engine', ...(policy.protected ?? [])].find((dir) => isInside(dir, file));
  return guard && `the policy protects ${guard}`;
}
