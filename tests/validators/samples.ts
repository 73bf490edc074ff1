// Plugins with one fault each, and their sound twins. They are made of the parts that the tests of `check` use.
import { answering, document, hook, MANIFEST, script, SCRIPTS, SERVER, servers } from '../support/plugins.js';

/** `files(value)` is the plugin. Its twins differ only in that value. */
const sample = (fault, files, broken, sound) => ({ fault, broken: files(broken), sound: files(sound) });

const on = (event, entry) => ({ 'hooks/hooks.json': { hooks: { [event]: [entry] } } });
const skill = (text, file = 'skills/fern/SKILL.md') => ({ [file]: text });
const FERN = document('fern');

/** With all that `--strict` asks of a manifest. */
const ABOUT = { name: 'kit', version: '1.0.0', description: 'A sample.', author: { name: 'fleetwright' } };
const ROOT = '${CLAUDE_PLUGIN_ROOT}';

const withManifest = (manifest) => ({ [MANIFEST]: manifest, ...skill(FERN) });
const atStart = (entry) => on('SessionStart', entry);
const withServer = (server) => ({ '.mcp.json': { mcpServers: { tides: server } } });
const running = (event, more) => (code) => ({ 'own.cjs': code, ...on(event, script('own', more)) });
const guarding = (exitCode) =>
  `if (require('fs').readFileSync(0, 'utf8').includes('--force')) process.exit(${exitCode});`;

const FOR_CLAUDE = [
  sample('the manifest is not JSON', withManifest, '{ "name": "kit", }', ABOUT),
  sample('a field of the manifest has the wrong type', withManifest, { ...ABOUT, author: 'a' }, ABOUT),
  sample('the manifest names a missing folder', withManifest, { ...ABOUT, commands: './gone' }, ABOUT),
  sample("a skill's front matter is not YAML", skill, document('fern', 'tags: "open\n'), FERN),
  sample("a hook's event is misspelt", (event) => on(event, script('fine')), 'SesionStart', 'SessionStart'),
  sample("a hook's path has no quotes", atStart, hook(`node ${ROOT}/fine.cjs`), script('fine')),
  sample("a hook's script is missing", atStart, script('gone'), script('fine')),
  sample(
    "a hook's script is not executable",
    (command) => ({ 'plain.sh': '#!/bin/sh\n', ...atStart(hook(command)) }),
    `"${ROOT}/plain.sh"`,
    `sh "${ROOT}/plain.sh"`,
  ),
  sample('a hook throws', atStart, script('throws'), script('fine')),
  sample("a hook's answer lacks a field", atStart, script('nameless'), script('context')),
  sample(
    "a hook's answer has a misspelt key",
    running('SessionStart'),
    answering({ additional_context: 'The harbour closes at nine.' }),
    SCRIPTS['context.cjs'],
  ),
  sample(
    "a hook's matcher is `bash`, not `Bash`",
    (matcher) => on('PreToolUse', script('fine', { matcher })),
    'bash',
    'Bash',
  ),
  sample('a guard blocks every command', running('PreToolUse'), 'process.exit(2)', guarding(2)),
  sample('a guard exits with 1, which blocks nothing', running('PreToolUse'), guarding(1), guarding(2)),
  sample(
    'a stop hook never lets go',
    running('Stop'),
    answering({ decision: 'block', reason: 'Go on.' }),
    '',
  ),
  sample('an MCP server throws at its start', withServer, servers(ROOT).dead, servers(ROOT).live),
  sample(
    "an MCP server's path is relative",
    withServer,
    { command: 'node', args: ['./server.cjs'] },
    servers(ROOT).live,
  ),
  sample(
    'a tool of an MCP server fails when it is called',
    (code) => ({ 'server.cjs': code, ...withServer(servers(ROOT).live) }),
    SERVER.replace("'tools/call': {", "'tools/call': { isError: true,"),
    SERVER,
  ),
  sample(
    'a skill links to a missing file',
    (file) => ({ ...skill(document('fern', '', 'Follow [the rules](rules.md).')), [file]: 'Be kind.' }),
    'rules.txt',
    'skills/fern/rules.md',
  ),
  sample(
    "a command's shell line crashes",
    (name) => ({
      'commands/tide.md': `---\ndescription: d\nallowed-tools: Bash(node *)\n---\n!\`node "${ROOT}/${name}.cjs"\`\n\nTell what it is.\n`,
    }),
    'throws',
    'fine',
  ),
];

const EXTENSION = 'gemini-extension.json';
const extension = (more) => ({ [EXTENSION]: { name: 'kit', version: '1.0.0', ...more } });
const withContext = (more) => ({ 'RULES.md': 'Always be kind to ferns.', ...extension(more) });
const RULES = { contextFileName: 'RULES.md' };
const { live, dead } = servers('${extensionPath}');

const FOR_GEMINI = [
  sample('the manifest has no version', withContext, { ...RULES, version: undefined }, RULES),
  sample('the context file is missing', withContext, { contextFileName: 'GONE.md' }, RULES),
  sample('a skill has no front matter', skill, 'It has no front matter.', FERN),
  sample('a hook throws', (name) => on('BeforeAgent', script(name, {}, 'extensionPath')), 'throws', 'fine'),
  sample('an MCP server throws at its start', (tides) => extension({ mcpServers: { tides } }), dead, live),
];

/** Each CLI that has a validator. `common` are the files of each of its samples. */
export const VALIDATORS = [
  {
    name: 'claude',
    args: ['plugin', 'validate', '--strict'],
    common: { ...SCRIPTS, [MANIFEST]: ABOUT },
    samples: FOR_CLAUDE,
  },
  {
    name: 'gemini',
    args: ['extensions', 'validate'],
    common: { ...SCRIPTS, ...extension() },
    samples: FOR_GEMINI,
  },
];
