// The repository around the folder that `init` runs in.
import path from 'node:path';
import { isWithin, pathFrom, selfAndAncestors } from '../files/paths.js';
import { isRegularFile } from '../files/regular-file.js';
import { textIn } from '../files/text.js';
import { fs } from '../libraries/lazy.js';
import type { RunSettings } from '../settings/settings.js';
import { slug } from '../workspace/folders.js';
import { askGit } from '../workspace/git-files.js';
import { type Origin, ownPackage, tarballOf } from './origin.js';
import { type Workflow, workflowFile } from './workflow.js';
import { Writer } from './writer.js';

const isIgnored = (top: string, file: string): boolean =>
  askGit(top, ['--no-literal-pathspecs', 'check-ignore', '--quiet', '--', file]) !== undefined;

export class Site extends Writer {
  /** GitHub looks for workflows only here. It is the folder itself where no repository would commit that. */
  readonly top: string;
  #tarball: string | undefined;

  constructor(
    readonly dir: string,
    private readonly origin: Origin,
    private readonly settings: RunSettings,
  ) {
    super(dir);
    const top = selfAndAncestors(dir).find((one) => fs.existsSync(path.join(one, '.git')));
    this.top = top && (top === dir || !isIgnored(top, dir)) ? top : dir;
  }

  fromTop(file: string): string {
    return pathFrom(this.top, file) || '.';
  }

  /** Whether a clone has this file or folder. */
  holds(file: string): boolean {
    return isWithin(this.top, file) && !isIgnored(this.top, file);
  }

  /** What npm takes, in `dir`, to install this copy in any clone. One that only this machine has is put in the repository. */
  async fleetwrightFrom(dir: string): Promise<string> {
    const { origin } = this;
    if ('url' in origin) return origin.url;
    if (isRegularFile(origin.file) && this.holds(origin.file)) this.#tarball = origin.file;
    if (!this.#tarball) {
      const file = (this.#tarball = path.join(
        this.top,
        '.github',
        `fleetwright-${ownPackage().version}.tgz`,
      ));
      this.create(file, this.has(file) ? '' : await tarballOf(origin.file, this.settings));
      if (!this.holds(file))
        this.lines.push(
          `         git ignores it, and the workflow needs it: git add --force ${pathFrom(this.dir, file)}`,
        );
    }
    return pathFrom(dir, this.#tarball).replace(/^(?!\.\.\/)/, './');
  }

  /** One that is there for something else stays, and this one is then named after the folder. */
  addWorkflow(workflow: Omit<Workflow, 'name' | 'branches'>): void {
    const fileOf = (name: string): string => path.join(this.top, '.github', 'workflows', `${name}.yml`);
    const heading = `# Written by \`fleetwright init\` for the folder ${JSON.stringify(this.fromTop(this.dir))}.`;
    const isFree = !this.has(fileOf('e2e')) || textIn(fileOf('e2e')).includes(heading);
    const name = isFree ? 'e2e' : `e2e-${slug(this.dir === this.top ? 'agents' : this.fromTop(this.dir))}`;
    const main = askGit(this.top, ['symbolic-ref', '--short', 'refs/remotes/origin/HEAD'])
      ?.trim()
      .replace(/^origin\//, '');
    const text = workflowFile({ ...workflow, name, branches: main ? [main] : ['main', 'master'] });
    this.create(fileOf(name), `${heading}\n${text}`);
    if (workflow.tests && !textIn(fileOf(name)).includes('playwright test'))
      this.lines.push('         It runs no tests. For one that does, delete it and run this again.');
  }
}
