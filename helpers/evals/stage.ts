// Fills the project for one run.
import path from 'node:path';
import { isFolder, isWithin, selfAndAncestors } from '../files/paths.js';
import { readText, textIn } from '../files/text.js';
import { fs } from '../libraries/lazy.js';
import { Repository } from '../plugin/repository.js';
import type { Workspace } from '../launch/workspace.js';
import { describeExit } from '../process/exit.js';
import { describeOutput } from '../process/run-error.js';
import { TrialError } from '../scenario/trial-verdict.js';
import { initRepository } from '../workspace/git.js';
import { RECORDINGS, type Suite } from './case.js';
import type { EvalPlan } from './plan.js';
import { linkOutOf } from './wording.js';

const SCAFFOLD_TIMEOUT_MS = 120_000;

const statsOf = (file: string) => fs.lstatSync(file, { throwIfNoEntry: false });

/** A script in the sandbox must not get a file written outside it. */
function refuseLinks(to: string): void {
  const link = selfAndAncestors(to).findLast((one) => statsOf(one)?.isSymbolicLink());
  if (link)
    throw new TrialError(
      `The case has a file for ${path.basename(link)}, where its scaffold_script has left a link.`,
    );
}

/** A link is followed only inside the subject, and not in a circle. What `repository` lacks is left out. */
function copyInside(
  from: string,
  to: string,
  subject: string,
  avoid: string[],
  repository?: Repository,
): void {
  if (path.basename(from) === RECORDINGS || !fs.existsSync(from)) return;
  const real = fs.realpathSync(from);
  if (!isWithin(subject, real)) throw new TrialError(`${from} is ${linkOutOf(subject)}.`);
  if (avoid.includes(real) || repository?.has(real) === false) return;
  refuseLinks(to);
  const stats = fs.statSync(real);
  if (stats.isFile()) fs.copySync(real, to);
  if (!stats.isDirectory()) return;
  fs.mkdirSync(to, { recursive: true });
  for (const name of fs.readdirSync(real))
    copyInside(path.join(real, name), path.join(to, name), subject, [...avoid, real], repository);
}

/**
 * The script starts in an empty project, and may make a repository of its own. It runs from a copy of its suite, with
 * its fixtures beside it. The copy is gone before the agent starts.
 */
async function scaffold(
  script: string,
  { folder, subject }: Suite,
  workspace: Workspace,
  env = {},
): Promise<void> {
  const copy = path.join(workspace.root, 'scaffold');
  const copyOf = (file: string): string => path.join(copy, path.relative(subject, file));
  const dotGit = path.join(workspace.projectDir, '.git');
  fs.removeSync(dotGit);
  try {
    copyInside(folder, copyOf(folder), subject, [path.join(folder, 'results')]);
    // Bash does not take the line ends of a Windows checkout.
    fs.outputFileSync(copyOf(script), readText(script).replaceAll('\r\n', '\n'));
    const result = await workspace.run('bash', [copyOf(script)], { env, timeoutMs: SCAFFOLD_TIMEOUT_MS });
    if (result.exitCode === 0) return;
    const output = describeOutput({ stdout: result.stdout, stderr: result.stderr });
    throw new TrialError(`The scaffold_script ${describeExit(result)}.\n${output}`.trim());
  } finally {
    fs.removeSync(copy);
    if (!statsOf(dotGit)) initRepository(workspace.projectDir);
  }
}

export async function stage(
  { task, suite, provider }: EvalPlan,
  file: string,
  workspace: Workspace,
): Promise<void> {
  if (task.scaffold) await scaffold(task.scaffold, suite, workspace, task.env);
  for (const input of task.inputs) {
    if ('content' in input) {
      await workspace.write({ [input.to]: input.content });
      continue;
    }
    const { from, to } = input;
    const repository = isFolder(from) ? new Repository(from) : undefined;
    copyInside(from, path.join(workspace.projectDir, to), suite.subject, [fs.realpathSync(file)], repository);
  }
  if (task.instructions) {
    const to = path.join(workspace.projectDir, provider.cli?.instructionsFile ?? '');
    refuseLinks(to);
    await workspace.write({ [to]: `${textIn(to)}\n${task.instructions}\n`.trimStart() });
  }
  // What a script leaves staged or uncommitted may be the point of its case, and is no work of the agent's.
  if (task.scaffold) await workspace.diffFromNow();
  else if (task.inputs.length > 0 || task.instructions) await workspace.commit('Add the files');
}
