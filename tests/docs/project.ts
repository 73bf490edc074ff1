import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, type Terminal, test } from 'fleetwright';
import stripAnsi from 'strip-ansi';
import { walk } from '../../helpers/files/walk.js';
import {
  builtPackage,
  CODE_CACHE,
  config,
  NO_GATEWAY,
  playwrightCli,
  repo,
  resultsIn,
} from '../support/inline-project.js';
import { blocksIn, commandsIn } from './manual.js';

interface Step {
  env?: Record<string, string | undefined>;
  /** Starts at the project. */
  cwd?: string;
  /** Further arguments, as shell text. */
  args?: string;
  /** 0 by default. */
  exitCode?: number;
  /** Picks `text` blocks by a part of each. The output must hold them, but for spaces, numbers and any `…`. */
  prints?: string[];
  before?(): unknown;
  /** Has the step run in a terminal, and plays the person there. */
  drive?(terminal: Terminal): Promise<unknown>;
  after?(output: string): unknown;
}

/** A command that cannot run here has the spec file that covers it, such as `tests/init.spec.ts`, or a reason. */
type Excuse = { coveredBy?: string; notRun?: string };

export interface SetUp {
  /** Written after the page's own files, and after a set-up function has run. */
  files?: Record<string, string>;
  /** The source text of further fields of the Playwright config, such as `use` or other `projects`. */
  config?: string;
  /** For every step. */
  env?: Step['env'];
  /** The one run of the page's specs. `fails` has the titles of those that the page shows failing. */
  specs?: Step & { fails?: string[] };
  /** By the text of the line, without its comment. */
  commands?: Record<string, Step & Excuse>;
}

const isSpec = (file) => /^e2e\/.*\.spec\.[jt]s$/.test(file);

async function setUpOf(page, fixtures): Promise<SetUp> {
  const file = ['js', 'ts']
    .map((ending) => path.join(repo, `tests/docs/pages/${path.basename(page, '.md')}.${ending}`))
    .find(fs.existsSync);
  const setUp = file ? (await import(pathToFileURL(file).href)).default : {};
  return typeof setUp === 'function' ? ((await setUp(fixtures)) ?? {}) : setUp;
}

/** A PATH with the built package's command, and an `npx` that asks no registry. */
async function pathWithCommands(workspace) {
  const dir = path.join(workspace.root, 'node_modules/.bin');
  const node = JSON.stringify(process.execPath);
  const main = path.join(await builtPackage(), 'helpers/bin/main.js');
  const scripts = {
    npx: `PATH=$PATH:${JSON.stringify(path.join(repo, 'node_modules/.bin'))} exec`,
    fleetwright: `exec ${node} ${JSON.stringify(main)}`,
    playwright: `exec ${node} ${JSON.stringify(playwrightCli)}`,
  };
  fs.mkdirSync(dir);
  for (const [name, start] of Object.entries(scripts))
    fs.writeFileSync(path.join(dir, name), `#!/bin/sh\n${start} "$@"\n`, { mode: 0o755 });
  return dir + path.delimiter + process.env.PATH;
}

/** Gives a function that lists the files which have not been read since. Where reads leave no time, it lists none. */
function watchReads(dir, files) {
  const isUnread = (file) => fs.statSync(path.join(dir, file), { throwIfNoEntry: false })?.atimeMs === 0;
  const forget = (file) => fs.utimesSync(path.join(dir, file), 0, new Date());
  const noted = files.filter((file) => {
    forget(file);
    fs.readFileSync(path.join(dir, file));
    return !isUnread(file);
  });
  noted.forEach(forget);
  return () => noted.filter(isUnread);
}

const patternOf = (text) =>
  new RegExp(
    text
      .trim()
      .replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
      .replace(/\d+(?:(?:,|\\\.)\d+)*/g, '[\\d,.]+')
      .replace(/─+/g, '─+')
      .replace(/\s*…\s*/g, '[^]*?')
      .replace(/\s+/g, '\\s+'),
  );

/** Makes the workspace of an `inner` fixture the project of a page. */
export async function openProject(page, { workspace, model }) {
  const blocks = blocksIn(page);
  const own = blocks.filter(({ file }) => file);
  const files = own.map(({ file }) => file);
  expect(files, 'no two blocks have one title').toEqual([...new Set(files)]);
  for (const name of ['package.json', 'tsconfig.json', 'playwright.config.js'])
    fs.rmSync(workspace.file(name).path);
  // The repository's own tsconfig.json would lead to the source.
  fs.writeFileSync(path.join(workspace.root, 'tsconfig.json'), '{}');
  await workspace.write(Object.fromEntries(own.map(({ file, code }) => [file, code])));

  const { commands = {}, specs = {}, ...setUp } = await setUpOf(page, { workspace, model });
  expect(commandsIn(page), 'the set-up names only commands of the page').toEqual(
    expect.arrayContaining(Object.keys(commands)),
  );
  await workspace.write(setUp.files ?? {});
  const present = walk(workspace.projectDir).map((file) =>
    path.relative(workspace.projectDir, path.resolve(workspace.projectDir, file)),
  );
  const specFiles = present.filter(isSpec);
  const defaults = {
    'package.json': '{ "type": "module" }',
    'tsconfig.json': '{}',
    'playwright.config.js': config(`testDir: 'e2e', timeout: 90_000, expect: { timeout: 20_000 },
      projects: providerProjects(['claude']), ${setUp.config ?? ''}`),
  };
  if (specFiles.length > 0)
    await workspace.write(
      Object.fromEntries(Object.entries(defaults).filter(([name]) => !present.includes(name))),
    );
  const env = { ...NO_GATEWAY, ...CODE_CACHE, PATH: await pathWithCommands(workspace), ...setUp.env };

  async function outcomeOf(line, step: Step) {
    const cwd = path.resolve(workspace.projectDir, step.cwd ?? '.');
    const start = ['sh', ['-c', `${line} ${step.args ?? ''}`], { cwd, env: { ...env, ...step.env } }];
    if (!step.drive) {
      const { exitCode, stdout, stderr } = await workspace.run(...start);
      return { exitCode, output: stripAnsi(stdout + stderr) };
    }
    const terminal = await workspace.launch(...start);
    await step.drive(terminal);
    const { exitCode } = await terminal.waitForExit();
    return { exitCode, output: stripAnsi(terminal.output()) };
  }

  const run = (line, step: Step) =>
    test.step(line, async () => {
      await step.before?.();
      const { exitCode, output } = await outcomeOf(line, step);
      expect(exitCode, `the exit code of \`${line}\`, which printed:\n${output}`).toBe(step.exitCode ?? 0);
      for (const part of step.prints ?? []) {
        const shown = blocks.find(({ lang, code }) => lang === 'text' && code.includes(part));
        expect(shown, `a text block with "${part}"`).toBeDefined();
        expect(output, `the output at ${shown.place}`).toMatch(patternOf(shown.code));
      }
      await step.after?.(output);
    });

  return {
    unread: watchReads(workspace.projectDir, files),

    async runSpecs() {
      if (specFiles.length === 0) return;
      const { fails = [] } = specs;
      const report = path.join(workspace.root, 'report.json');
      await run('playwright test --workers=1 --reporter=list,json', {
        exitCode: fails.length > 0 ? 1 : 0,
        ...specs,
        env: { PLAYWRIGHT_JSON_OUTPUT_FILE: report, ...specs.env },
      });
      const { suites } = JSON.parse(fs.readFileSync(report, 'utf8'));
      const others = resultsIn({ suites }).filter(({ status }) => status !== 'passed');
      expect(others.map(({ title, status, annotations }) => [title, status, annotations.skip])).toEqual(
        fails.map((title) => [title, 'failed', undefined]),
      );
      expect(suites.map(({ file }) => path.basename(file)).sort(), 'spec files with a test').toEqual(
        specFiles.map((file) => path.basename(file)).sort(),
      );
    },

    async runCommand(line) {
      const { coveredBy, notRun, ...step } = commands[line] ?? {};
      if (coveredBy) expect(fs.existsSync(path.join(repo, coveredBy)), `${coveredBy} exists`).toBe(true);
      else if (!notRun) await run(line, step);
    },
  };
}
