import path from 'node:path';
import type { SimpleGit } from 'simple-git';
import { isWithin, realPathOf, selfAndAncestors } from '../files/paths.js';
import { fs, git } from '../libraries/lazy.js';
import type { Launcher, Startable } from './launcher.js';
import type { LaunchOptions, RunOptions, SpawnOptions, Way } from './options.js';
import type { RunResult } from './result.js';
import type { SpawnedProgram } from './spawned.js';
import { sdkConnection } from '../providers/connection.js';
import type { Terminal } from '../terminal/terminal.js';
import { check, is, rejecting } from '../text/check.js';
import { laterCallSite } from '../timeline/call-site.js';
import type { ConnectionAttempt } from '../timeline/connection-attempt.js';
import type { Timeline } from '../timeline/timeline.js';
import { WorkspaceFile } from '../workspace/file.js';
import type { Folders } from '../workspace/folders.js';
import { diffSince, NOTE, storeTree } from '../workspace/diff.js';
import { EMPTY_TREE } from '../workspace/git.js';

/** A test's own git project, home and artifacts folder, and the way to start programs in them. */
export class Workspace {
  /** Holds the three folders below. */
  readonly root: string;
  /** A git repository with one empty commit. Programs start here, and relative paths too. */
  readonly projectDir: string;
  /** `HOME` of every program. */
  readonly homeDir: string;
  /** `FLEET_HOME` of every program. */
  readonly fleetHome: string;
  /** What is put here is attached to the report when the test fails. */
  readonly artifactsDir: string;

  readonly #launcher: Launcher;
  readonly #timeline: Timeline;
  #git: SimpleGit | undefined;
  #lastCommit = EMPTY_TREE;

  /** @internal */
  constructor(folders: Folders, launcher: Launcher, timeline: Timeline) {
    this.root = folders.root;
    this.projectDir = folders.projectDir;
    this.homeDir = folders.homeDir;
    this.fleetHome = folders.fleetHome;
    this.artifactsDir = folders.artifactsDir;
    this.#launcher = launcher;
    this.#timeline = timeline;
  }

  /** Each try to reach a host so far, in order. Reading it is a doubt unless the `network` option is set. */
  get connections(): ConnectionAttempt[] {
    const blindSpot = this.#launcher.whyConnectionsAreMissing();
    if (blindSpot) this.#timeline.addDoubt(`workspace.connections may lack a host, since ${blindSpot}`);
    return this.connectionsAsKept;
  }

  /** @internal */
  get connectionsAsKept(): ConnectionAttempt[] {
    const { connections, secrets } = this.#timeline;
    return connections.map(({ host, port, allowed, program }) => ({
      host: secrets.mask(host),
      port,
      allowed,
      program,
    }));
  }

  /** simple-git on the project, in the isolated environment. */
  get git(): SimpleGit {
    return (this.#git ??= git.simpleGit(this.projectDir).env(this.#launcher.gitEnvironment()));
  }

  /** Writes files, making their folders. A path starts at the project, or at the home with `~/`. */
  write(files: Record<string, string | Uint8Array>): Promise<void> {
    return new Promise((resolve) => {
      check('The files of workspace.write()', files, is.recordOf(is.content));
      const entries = Object.entries(files).map(([name, content]) => [this.#inside(name), content] as const);
      // Writing to a FIFO would wait for a reader, and no timeout can stop a synchronous call.
      const fifo = entries.find(([file]) => fs.existsSync(file) && fs.statSync(file).isFIFO());
      if (fifo) throw new Error(`workspace.write: ${fifo[0]} is a FIFO. Write to it from a program.`);
      for (const [file, content] of entries) fs.outputFileSync(file, content);
      resolve();
    });
  }

  /** Commits everything in the project and returns the commit's id. */
  async commit(message: string): Promise<string> {
    check('The message of workspace.commit()', message, is.text);
    await this.git.raw('add', '--all', '--verbose');
    await this.git.raw('commit', '--allow-empty', '--no-verify', `--message=${message}`);
    return (this.#lastCommit = await this.git.revparse('HEAD'));
  }

  /** What changed in the project since the test's last `commit`, untracked files included. */
  async diff(): Promise<string> {
    const site = laterCallSite();
    const diff = await this.diffAsKept();
    const [note] = NOTE.exec(diff) ?? [];
    if (note)
      this.#timeline.addDoubt(`workspace.diff() lacks some of the changes: ${note}`, { site: site() });
    return diff;
  }

  /** Later diffs start at the files as they are now. @internal */
  async diffFromNow(): Promise<void> {
    this.#lastCommit = await storeTree(this.projectDir, this.#launcher.gitEnvironment());
  }

  /** @internal */
  async diffAsKept(): Promise<string> {
    const diff = await diffSince(this.#lastCommit, this.projectDir, this.#launcher.gitEnvironment());
    return this.#timeline.secrets.mask(diff);
  }

  /** A file to assert on. A path starts at the project, or at the home with `~/`. */
  file(name: string): WorkspaceFile {
    check('The path of workspace.file()', name, is.text);
    return new WorkspaceFile(this.#resolve(name), name, this.#timeline);
  }

  /** Marks a value as secret: from now on it is masked in results, screens, errors and the report. */
  secret(value: string): string {
    this.#timeline.secrets.add(value);
    return value;
  }

  /** Runs any command to its end. */
  run(command: string, args: string[] = [], options: RunOptions = {}): Promise<RunResult> {
    return rejecting(() => this.#launcher.run(this.#startable('run', command, args, options), options));
  }

  /** Starts any command for a conversation on its standard input and output. */
  spawn(command: string, args: string[] = [], options: SpawnOptions = {}): SpawnedProgram {
    return this.#launcher.spawn(this.#startable('spawn', command, args, options), options);
  }

  /** Starts any command in a terminal. */
  launch(command: string, args: string[] = [], options: LaunchOptions = {}): Promise<Terminal> {
    return rejecting(() => this.#launcher.launch(this.#startable('launch', command, args, options), options));
  }

  #startable(way: Way, file: string, args: string[], options: object): Startable {
    const call = { method: `workspace.${way}`, args: [file, args, options] };
    check(`The command of ${call.method}()`, file, is.text);
    this.#launcher.checkStart('workspace', way, args, options);
    return { call, command: () => ({ file, args }), connect: sdkConnection };
  }

  #resolve(name: string): string {
    return /^~[\\/]/.test(name)
      ? path.join(this.homeDir, name.slice(2))
      : path.resolve(this.projectDir, name);
  }

  #inside(name: string): string {
    const file = this.#resolve(name);
    if (this.#launcher.isSealed && isWithin(this.root, file)) {
      // A program in the sandbox cannot write outside, and must not get the test to do it.
      const nearest = selfAndAncestors(file).find((one) => fs.lstatSync(one, { throwIfNoEntry: false }));
      if (nearest && isWithin(this.root, nearest) && !isWithin(this.root, realPathOf(nearest) ?? ''))
        throw new Error(
          `workspace.write: ${name} leads through a link to outside the workspace, or to nothing. Remove that link first.`,
        );
    }
    if (file.startsWith(this.root + path.sep)) return file;
    throw new Error(
      `workspace.write: ${name} is outside the workspace. Give a path in the project, or start it with ~/ for the home.`,
    );
  }
}
