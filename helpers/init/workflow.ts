// The GitHub Actions workflow that `init` writes. Its paths start at the top of the repository.
import { yaml } from '../libraries/lazy.js';
import { commandLine } from '../process/command.js';
import type { Provider } from '../providers/provider.js';
import { builtIn, majorOf, majorsOf } from '../providers/registry.js';
import type { JsonObject } from '../text/json.js';
import type { PackageManager } from './toolchain.js';

/** A folder with packages to install, and what to run there afterwards. */
export interface Packages {
  dir: string;
  manager: PackageManager;
  build?: string;
}

export interface Workflow {
  name: string;
  branches: string[];
  /** Each as `NAME` or `NAME@VERSION`. */
  agents: string[];
  /** `tools` are what npm is to install for it. `packages` are the plugin's own. `agents` win over its fleetwright.yaml. */
  check?: { dir: string; agents?: string[]; tools: string[]; packages?: Packages };
  tests?: Packages & { command: string };
}

/** Outside the repository, so that the plugin gets no package. */
const TOOLS = '~/.fleetwright';
const SANDBOX = `sudo apt-get update -qq
sudo apt-get install -y -qq bubblewrap ripgrep
sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
`;
const [AT_NIGHT, BY_DAY] = ['==', '!='].map((sign) => `github.event_name ${sign} 'schedule'`);

/** GitHub would evaluate `${{ … }}` in a path. */
const asText = (text: string): string => text.replaceAll('${{', () => "${{ '${{' }}");

const runIn = (dir: string, run: string): JsonObject => ({
  run,
  ...(dir !== '.' && { 'working-directory': asText(dir) }),
});

const packageSteps = ({ dir, manager, build }: Packages): JsonObject[] =>
  [manager.install, ...(build ? [build] : [])].map((command) => runIn(dir, command));

/** The tag `latest` is that of the oldest major version's package. */
const latestOf = (provider: Provider): string =>
  majorsOf(provider).length > 0 && majorOf(provider) > 1 ? `${majorOf(provider)}.x` : 'latest';

function agentSteps(agents: string[], install: (words: string[]) => JsonObject): JsonObject[] {
  const all = agents.map((agent) => builtIn(agent));
  const pinned = all.map(({ provider, version = provider.cli.npm?.tested }) => `${provider.name}@${version}`);
  const latest = [...new Set(all.map(({ provider }) => `${provider.name}@${latestOf(provider)}`))];
  if (pinned.length === 0) return [];
  const key = ['fleetwright', '${{ runner.os }}', '${{ runner.arch }}', ...pinned].join('-');
  return [
    { if: BY_DAY, uses: 'actions/cache@v5', with: { path: '~/.cache/fleetwright/agents', key } },
    { name: 'Install the pinned agent CLIs', if: BY_DAY, ...install(pinned) },
    { name: 'Install their latest releases', if: AT_NIGHT, ...install(latest) },
  ];
}

function checkStep({ dir, agents, packages }: NonNullable<Workflow['check']>): JsonObject {
  const [name, command] = ['Check the plugin', `${TOOLS}/node_modules/.bin/fleetwright check`];
  const folder = dir === '.' ? '' : asText(commandLine(`./${dir}`, []));
  const only = agents ? ` --agents ${agents.join()}` : '';
  if (!packages)
    return { name, run: `${command}${folder && ` ${folder}`}${only} --report playwright-report` };
  // In the plugin's folder, an agent CLI among its packages would be taken in the place of the installed one.
  return {
    name,
    run: `cd ${TOOLS}\n${command} "$OLDPWD"/${folder}${only} --report "$OLDPWD/playwright-report"\n`,
  };
}

export function workflowFile({ name, branches, agents, check, tests }: Workflow): string {
  const install = (words: string[]): JsonObject => {
    const rest = commandLine('fleetwright', ['install', ...words]);
    return check || !tests
      ? { run: `${TOOLS}/node_modules/.bin/${rest}` }
      : runIn(tests.dir, `${tests.manager.exec} ${rest}`);
  };
  const packages = [check?.packages, tests].flatMap((one) => one ?? []);
  const reports = [check && '.', tests?.dir].flatMap((dir) =>
    dir ? `${dir}/playwright-report`.replace(/^\.\//, '') : [],
  );
  const steps: JsonObject[] = [
    { uses: 'actions/checkout@v7', with: { 'persist-credentials': false } },
    // Its own cache stops the job where there is no lock file.
    { uses: 'actions/setup-node@v7', with: { 'node-version': 22, 'package-manager-cache': false } },
    { name: 'Set up the sandbox', run: SANDBOX },
    ...new Set(packages.flatMap(({ manager }) => manager.setup)),
    ...(check
      ? [
          {
            name: 'Install fleetwright',
            run: `npm install --prefix ${TOOLS} ${asText(commandLine(check.tools[0] ?? '', check.tools.slice(1)))}`,
          },
        ]
      : []),
    ...packages.flatMap(packageSteps),
    ...agentSteps(agents, install),
    ...(check ? [checkStep(check)] : []),
    ...(tests ? [{ ...(check && { if: '${{ !cancelled() }}' }), ...runIn(tests.dir, tests.command) }] : []),
    {
      if: 'failure()',
      uses: 'actions/upload-artifact@v7',
      with: { name: 'playwright-report', path: asText(reports.join('\n')) },
    },
  ];
  const on = {
    pull_request: null,
    push: { branches },
    ...(agents.length > 0 && { schedule: [{ cron: '17 3 * * *' }] }),
  };
  const workflow = {
    name,
    on,
    permissions: { contents: 'read' },
    // With this, npx runs only what the project has installed.
    ...(tests && { env: { npm_config_yes: 'false' } }),
    jobs: { e2e: { 'runs-on': 'ubuntu-latest', 'timeout-minutes': 30, steps } },
  };
  const text = yaml.stringify(workflow, {
    lineWidth: 0,
    nullStr: '',
    singleQuote: true,
    aliasDuplicateObjects: false,
  });
  return text.replace(/\n(?=\w)/g, '\n\n');
}
