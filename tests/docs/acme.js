// The agent CLI that the manual's examples take for the reader's own. It speaks Chat Completions.
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import { parseArgs } from 'node:util';

const { env, stdin, stdout } = process;
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { yes: { type: 'boolean' }, help: { type: 'boolean' } },
});
const config = `${env.HOME}/.acme/config.json`;
const { baseUrl = env.OPENAI_BASE_URL, model = 'm' } = fs.existsSync(config)
  ? JSON.parse(fs.readFileSync(config, 'utf8'))
  : {};

const write = ({ path, text }) => fs.writeFileSync(path, text);
const TOOLS = { run: ({ command }) => execSync(command), write_file: write, save: write };
const tools = Object.keys(TOOLS).map((name) => ({ type: 'function', function: { name } }));
const messages = [];
let onKeys;

const show = (text) => stdout.write(`\x1b[2J\x1b[H${text}`);

function keyAfter(text) {
  show(text);
  return new Promise((resolve) => (onKeys = resolve));
}

async function answer(prompt, mayRun) {
  messages.push({ role: 'user', content: prompt });
  for (;;) {
    const response = await fetch(`${baseUrl}/chat/completions`, {
      method: 'POST',
      headers: { authorization: `Bearer ${env.ACME_API_KEY ?? env.OPENAI_API_KEY}` },
      body: JSON.stringify({ model, messages, tools }),
    });
    const { message } = (await response.json()).choices[0];
    messages.push(message);
    if (!message.tool_calls?.length) return message.content;
    for (const { id, function: call } of message.tool_calls) {
      const result = (await mayRun(call.name)) ? TOOLS[call.name](JSON.parse(call.arguments)) : 'Denied.';
      messages.push({ role: 'tool', tool_call_id: id, content: String(result ?? 'Done.') });
    }
  }
}

async function mayRun(name) {
  const isAllowed = name === 'save' || (await keyAfter(`Allow ${name}? [y/n]`)) === 'y';
  show('esc to stop');
  return isAllowed;
}

async function converse() {
  stdin
    .setRawMode(true)
    .setEncoding('utf8')
    .on('data', (keys) => onKeys(keys));
  for (let said = ''; ;) {
    let line = '';
    while (!line.endsWith('\r')) line += await keyAfter(`${said}\nType a message\n> ${line}`);
    if (line === '/exit\r') process.exit(0);
    show('esc to stop');
    said = await answer(line.trim(), mayRun);
  }
}

if (flags.help) console.log('Usage: acme [--yes] [PROMPT]');
else if (positionals.length > 0) console.log(await answer(positionals[0], () => flags.yes));
else await converse();
