import fs from 'node:fs';
import path from 'node:path';
import { isWithin, selfAndAncestors } from '../files/paths.js';
import { type Command, findOnPath, shellWord } from '../process/command.js';
import { runFile } from '../settings/run-folder.js';
import type { RunSettings } from '../settings/settings.js';
import type { Timeline } from '../timeline/timeline.js';
import type { Folders } from '../workspace/folders.js';
import { searchPathOf } from '../workspace/version-managers.js';
import { PortForwarding } from './port-forwarding.js';
import { keyFilesNear } from './key-files.js';
import type { Limits } from './limits.js';
import { Network } from './network.js';
import { neededBy, neededByPath, type Sandbox } from './reach.js';
import { openSandbox, requireSandbox } from './sandbox.js';

interface Place {
  /** Where the config file is. */
  rootDir: string;
  settings: RunSettings;
}

/** Where a program works, and what else it must have. */
interface Needs {
  folders: Folders;
  cwd: string;
  /** The files that are started: the executable, and the script that it is given. */
  files: string[];
  write?: string[];
}

/** Holds the programs of one test to its `network` and `sandbox` options. */
export class Confinement {
  readonly network: Network | undefined;
  readonly #sandbox: Sandbox | undefined;
  readonly #shims: string[] = [];
  readonly #hidden = new Set<string>();

  private constructor(
    readonly limits: Limits,
    private readonly place: Place,
    timeline: Timeline,
  ) {
    const { allow, paths } = limits;
    const searchPath = place.settings.inherited['PATH'] ?? '';
    if (paths) requireSandbox(searchPath);
    this.#sandbox = paths && openSandbox(searchPath, { closesNetwork: !!allow });
    const inside = this.#sandbox?.network;
    this.network = allow && new Network(allow, timeline, inside && new PortForwarding(inside));
    this.hideKeysIn(place.rootDir);
  }

  /** Rejects where a sandbox is asked for and cannot be had. */
  static async open(limits: Limits, place: Place, timeline: Timeline): Promise<Confinement> {
    const confinement = new Confinement(limits, place, timeline);
    await confinement.network?.start().catch(async (error: unknown) => {
      await confinement.close();
      throw error;
    });
    return confinement;
  }

  get isSealed(): boolean {
    return !!this.#sandbox;
  }

  /** Keeps the .env files of a folder from the programs that start in the sandbox from now on. */
  hideKeysIn(dir: string): void {
    if (this.#sandbox) this.hide(keyFilesNear(path.resolve(dir)));
  }

  /** The same for any files and folders. */
  hide(files: string[]): void {
    for (const file of files) this.#hidden.add(file);
  }

  /** What goes before a command to confine it. Empty with no sandbox. */
  entrance({ folders, cwd, files, write = [] }: Needs): string[] {
    const { paths } = this.limits;
    if (!this.#sandbox || !paths) return [];
    const { rootDir, settings } = this.place;
    for (const dir of write) fs.mkdirSync(dir, { recursive: true });
    const searchPath = searchPathOf(settings).split(path.delimiter);
    const need = [
      rootDir,
      ...selfAndAncestors(rootDir).map((dir) => path.join(dir, 'node_modules')),
      settings.agentsDir,
      ...[...searchPath, path.dirname(process.execPath)].flatMap(neededByPath),
      ...files.flatMap(neededBy),
    ];
    // A test may install a folder of its own workspace, whose files are its own.
    const foreign = [...this.#hidden].filter((file) => !isWithin(folders.root, file));
    const hide = [path.dirname(folders.root), path.join(rootDir, '.e2e-runs'), ...paths.hide, ...foreign];
    const own = [folders.root, folders.tempDir, ...write];
    return this.#sandbox.enter({ hide, need, read: paths.read, write: [...paths.write, ...own] }, cwd);
  }

  /**
   * The environment for our own git calls. The project's config can name programs for git to run, so in a sandbox its
   * PATH holds only a `git` that enters the sandbox first.
   */
  forGit(env: Record<string, string>, folders: Folders): Record<string, string> {
    const proxied = { ...env, ...this.network?.variablesFor(() => 'git') };
    if (!this.#sandbox) return proxied;
    const searchPath = env['PATH'] ?? '';
    const git = findOnPath('git', searchPath) ?? 'git';
    const words = [...this.entrance({ folders, cwd: folders.projectDir, files: [git] }), git];
    const dir = fs.mkdtempSync(runFile('git-'));
    this.#shims.push(dir);
    const script = `#!/bin/sh\nexport PATH=${shellWord(searchPath)}\nexec ${words.map(shellWord).join(' ')} "$@"\n`;
    fs.writeFileSync(path.join(dir, 'git'), script, { mode: 0o700 });
    return { ...proxied, PATH: dir };
  }

  async close(): Promise<void> {
    for (const dir of this.#shims.splice(0)) fs.rmSync(dir, { recursive: true, force: true });
    await this.network?.close();
    this.#sandbox?.close();
  }
}

/** The files that a command starts. A Node script is run by Node, and so has become its first argument. */
export function filesOf(given: Command, resolved: Command): string[] {
  return [resolved.file, ...resolved.args.slice(0, resolved.args.length - given.args.length)];
}
