import path from 'node:path';
import fc from 'fast-check';
import { expect } from 'fleetwright';
import fs from 'fs-extra';
import { narrow } from '../helpers/releases/search.js';
import { readOwner } from '../helpers/workspace/owner.js';
import { builtPackage, CODE_CACHE, repo, test as base } from './support/inline-project.js';
import { document, MANIFEST } from './support/plugins.js';
import { startRegistry } from './support/registry.js';

const release = (version, code = `console.log('${version}')`) => ({
  name: '@anthropic-ai/claude-code',
  command: 'claude',
  version,
  code,
});

const test = base.extend({
  /** Starts a registry with these releases, and gives the way to run `bisect` against it. */
  serve: async ({ workspace }, use) => {
    const main = path.join(await builtPackage(), 'helpers/bin/main.js');
    let registry;
    await use(async (releases) => {
      registry = await startRegistry(path.join(workspace.root, 'registry'), releases);
      const env = {
        ...CODE_CACHE,
        npm_config_registry: registry.url,
        E2E_AGENTS_DIR: path.join(workspace.homeDir, 'agents'),
      };
      return (args, way = 'run') => workspace[way](main, ['bisect', 'claude', ...args], { env });
    });
    registry?.close();
  },
});

test('the search ends around the first bad item, whatever it has to step over', async () => {
  const lists = fc.array(fc.boolean(), { maxLength: 60 });
  await fc.assert(
    fc.asyncProperty(lists, fc.nat(), async (isJudged, seed) => {
      const [last, asked] = [isJudged.length + 1, []];
      const firstBad = 1 + (seed % last);
      const between = isJudged.map((_, at) => at + 1);
      const known = [0, ...between.filter((item) => isJudged[item - 1]), last];

      const found = await narrow({ good: 0, bad: last }, between, async (item) => {
        asked.push(item);
        return !known.includes(item) ? 'unjudged' : item < firstBad ? 'good' : 'bad';
      });

      const [good, bad] = [known.findLast((item) => item < firstBad), known.find((item) => item >= firstBad)];
      expect(found).toEqual({ good, bad, unjudged: between.filter((item) => item > good && item < bad) });
      expect(new Set(asked).size).toBe(asked.length);
    }),
    { seed: 1 },
  );
  const asked = [];
  await narrow(
    { good: -1, bad: 1023 },
    [...Array(1023).keys()],
    async (item) => (asked.push(item), item < 5 ? 'good' : 'bad'),
  );
  expect(asked).toHaveLength(10);
});

/** It fails from 1.10.0 on, by the CLI on PATH, which the variable must name too. */
const SCRIPT =
  'test "$(command -v claude)" = "$E2E_CLAUDE_BIN" && case $(claude) in 1.1?.*) echo "It broke on $(claude)."; exit 1;; esac';
const COMMAND = ['--', 'sh', '-c', SCRIPT];

test(
  'bisect names the first bad release, and steps over one that does not start',
  { tag: '@slow' },
  async ({ serve, workspace }) => {
    const versions = ['1.2.0', '1.3.0', '1.9.0', '1.10.0-beta.1', '1.10.0', '1.11.0'];
    const bisect = await serve([
      release('1.8.0', 'throw new Error("out of order")'),
      ...versions.map((one) => release(one)),
    ]);

    const [found, unsure] = [
      await bisect(['--good', 'v1.2.0', '--bad', 'latest', ...COMMAND]),
      await bisect(['--good', '1.3.0', '--bad', '1.9.0', '--', 'sh', '-c', 'test $(claude) = 1.3.0']),
    ];

    expect(found.exitCode, found.stderr).toBe(0);
    expect(found.stdout).toMatch(
      /^ +It broke on 1\.10\.0\.\n\nclaude 1\.10\.0 is the first bad release\. The last good one is 1\.9\.0\./m,
    );
    expect(found.stdout).not.toContain('beta');
    expect(unsure.stdout).toMatch(
      /1\.8\.0 is stepped over[^]*cannot be installed or started[^]*is 1\.9\.0, or one that was stepped over: 1\.8\.0/,
    );
    expect(fs.existsSync(path.join(workspace.homeDir, 'agents'))).toBe(false);
  },
);

test('bisect confirms both ends first', { tag: '@slow' }, async ({ serve }) => {
  const bisect = await serve(['1.2.0', '1.3.0', '1.10.0', '1.11.0'].map((one) => release(one)));
  const ending = async (good, bad, command = COMMAND) => {
    const { exitCode, stdout, stderr } = await bisect(['--good', good, '--bad', bad, ...command]);
    return `${exitCode} ${stdout}${stderr}`;
  };

  expect(await ending('1.10.0', '1.11.0')).toMatch(/^1 [^]*1\.10\.0 fails, so .* --good\.[^]*It broke/);
  expect(await ending('1.2.0', '1.3.0')).toMatch(/^1 [^]*1\.3\.0 passes, so .* --bad/);
  expect(await ending('1.2.0', '1.3.0', ['--', 'sh', '-c', 'exit 125'])).toMatch(
    /^1 [^]*1\.2\.0 cannot be judged/,
  );
  expect(await ending('1.2.0', '1.4.0')).toMatch(/^2 .*no such release.*1\.3\.0, 1\.10\.0/);
  expect(await ending('1.3.0', '1.2.0')).toMatch(/^2 .*must be an earlier release/);
  expect(await ending('1.2.0', '1.3.0', ['--', 'no-such-command'])).toMatch(/^2 [^]*no-such-command/);
});

test('an interrupted bisect judges nothing more, and leaves no release behind', async ({
  serve,
  workspace,
}) => {
  const bisect = await serve(['1.2.0', '1.3.0'].map((one) => release(one)));

  const running = await bisect(
    ['--good', '1.2.0', '--bad', '1.3.0', '--', 'sh', '-c', 'touch begun; exec tail -f /dev/null'],
    'launch',
  );
  await expect.poll(() => workspace.file('begun').exists(), { timeout: 30_000 }).toBe(true);
  await running.press('Control+C');

  await expect(running).toHaveExited({ exitCode: 130 });
  expect(running.text()).toMatch(/runs\.\s+\S*Interrupted by SIGINT/);
  expect(fs.readdirSync(readOwner(workspace.root).tempDir).filter((name) => name.includes('bisect'))).toEqual(
    [],
  );
});

test(
  'with no command, bisect gives the findings of check',
  { tag: '@slow' },
  async ({ serve, workspace }) => {
    test.setTimeout(180_000);
    const real = JSON.stringify(fs.realpathSync(path.join(repo, 'node_modules/.bin/claude')));
    const starting = (before = '') => `${before}
    process.exit(require('child_process').spawnSync(${real}, process.argv.slice(2), { stdio: 'inherit' }).status)`;
    const bisect = await serve([
      release('1.0.0', starting()),
      release('1.1.0'),
      release(
        '1.2.0',
        starting(`if (process.argv[3] === 'install') console.error('No more plugins.'), process.exit(1);`),
      ),
    ]);
    await workspace.write({ [MANIFEST]: '{"name":"kit"}', 'skills/fern/SKILL.md': document('fern') });

    const { exitCode, stdout } = await bisect(['--good', '1.0.0', '--bad', '1.2.0', '--no-sandbox']);

    expect(stdout).toMatch(
      /1\.1\.0 is stepped over\.\s+cli-broken[^]*On 1\.2\.0:\s+\S+ +install-refused[^]*No more plugins/,
    );
    expect(exitCode).toBe(0);
  },
);
