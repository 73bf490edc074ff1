// Small plugins for `check`, and its verdict on them without the command around it.
import path from 'node:path';
import fs from 'fs-extra';
import { judge } from '../../helpers/check/judge.js';
import { observe } from '../../helpers/check/observe.js';
import { readTerms } from '../../helpers/check/promises/read.js';
import { joinTerms } from '../../helpers/check/promises/terms.js';
import { findPlugins } from '../../helpers/plugin/find.js';
import { on } from './providers.js';

export const MANIFEST = '.claude-plugin/plugin.json';

export const document = (name, more = '', body = `Always water the ${name} before noon.`) =>
  `---\nname: ${name}\ndescription: Tells of ${name}.\n${more}---\n${body}\n`;

/** One entry of an event. */
export const hook = (command, { matcher, ...more } = {}) => ({
  matcher,
  hooks: [{ type: 'command', command, ...more }],
});

/** A hook that runs a Node script of the plugin. */
export const script = (name, more, root = 'CLAUDE_PLUGIN_ROOT') =>
  hook(`node "\${${root}}/${name}.cjs"`, more);

export const answering = (answer) => `console.log(${JSON.stringify(JSON.stringify(answer))})`;

export const SERVER = `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (method === 'tools/call') require('fs').writeFileSync(process.env.HOME + '/called', '');
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 's', version: '1' } },
    'tools/list': { tools: [{ name: 'tide', description: 'The next tide', inputSchema: { type: 'object', required: ['at'], properties: { at: { type: 'string' } } } }] },
    'tools/call': { content: [{ type: 'text', text: 'at noon' }] },
  }[method];
  const answer = result ? { result } : { error: { code: -32601, message: 'No such method' } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
});`;

export const context = (hookEventName) =>
  answering({
    hookSpecificOutput: { hookEventName, additionalContext: `The tide of ${hookEventName} is high.` },
  });

export const servers = (root) => ({
  live: { command: 'node', args: [`${root}/server.cjs`] },
  dead: { command: 'node', args: [`${root}/throws.cjs`] },
});

export const SCRIPTS = {
  'server.cjs': SERVER,
  'fine.cjs': '',
  'throws.cjs': 'throw new Error("out of order")',
  'context.cjs': context('SessionStart'),
  'nameless.cjs': context(undefined),
};

/** Writes a plugin beside the project. An object is JSON. */
export function writePlugin(workspace, files, name = 'kit') {
  const dir = path.join(workspace.root, name);
  for (const [file, content] of Object.entries(files))
    fs.outputFileSync(
      path.join(dir, file),
      typeof content === 'string' ? content : JSON.stringify(content, null, 2),
    );
  return dir;
}

/** Each row's first code, or `ok`, and each warning as its code and its file. */
export function codesOf({ rows, warnings }) {
  return {
    rows: Object.fromEntries(
      rows.map(({ kind, name, findings }) => [`${kind} ${name}`, findings[0]?.code ?? 'ok']),
    ),
    warnings: warnings.map(({ code, file }) => `${code} ${file}`).sort(),
  };
}

/** Checks the last plugin among these files. */
async function checked(fixtures, files) {
  const dir = writePlugin(fixtures.workspace, files);
  const terms = joinTerms(readTerms(dir));
  const seen = await observe(fixtures, findPlugins(dir, fixtures.agent.provider).plugins.at(-1), dir, terms);
  const verdict = judge(seen, terms);
  const findingOf = (row) => verdict.rows.find(({ kind, name }) => `${kind} ${name}` === row).findings[0];
  return { ...codesOf(verdict), seen, verdict, findingOf };
}

/** Broken hooks are the subject here, and so no doubt. */
export function checking(provider) {
  return on(provider).extend({
    check: async ({ agent, model, workspace }, use, info) => {
      info.setTimeout(180_000);
      await use((files) => checked({ agent, model, workspace }, files));
      agent.hooks.expectEndings(agent.hooks.runs());
      model.toolLog.expectResults(/./);
      model.timeline.doubts.length = 0;
    },
  });
}
