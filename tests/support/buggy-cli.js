// A small agent CLI on Anthropic's protocol. The variable BUG gives it one bug that a real CLI has had.
import { exec, spawn } from 'node:child_process';
import fs from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { parseArgs, promisify } from 'node:util';

const has = (bug) => process.env.BUG === bug;
const { stdin, stdout } = process;
const { values: flags, positionals: prompts } = parseArgs({
  allowPositionals: true,
  options: { resume: { type: 'boolean' }, 'stall-ms': { type: 'string', default: '60000' } },
});
const isHeadless = prompts.length > 0;
let messages = flags.resume ? JSON.parse(fs.readFileSync('session.json', 'utf8')) : [];
let transcript = '';

function show(text) {
  transcript += text;
  stdout.write(has('flicker') ? `\x1b[2J\x1b[3J\x1b[H${transcript}` : text);
}

async function* eventsOf(response) {
  const decoder = new TextDecoder();
  let rest = '';
  for await (const bytes of response.body) {
    const events = (rest + decoder.decode(bytes, { stream: !has('split') })).split('\n\n');
    rest = events.pop();
    for (const event of events) yield JSON.parse(event.slice(event.indexOf('{')));
  }
}

async function readInto(blocks, response, timer) {
  for await (const { content_block: block, delta = {} } of eventsOf(response)) {
    timer?.refresh();
    if (block) blocks.push(block);
    const last = blocks.at(-1);
    if (delta.text) last.text += delta.text;
    if (delta.text && !isHeadless) show(delta.text);
    if (delta.thinking) last.thinking += delta.thinking;
    if (delta.signature && !has('signature')) last.signature = delta.signature;
    if (delta.partial_json) last.json = (last.json ?? '') + delta.partial_json;
  }
}

async function recover(response) {
  const { error } = await response.json();
  if (error.type === 'context_length_exceeded' && !has('overflow')) messages = messages.slice(-1);
  else if (response.status !== 429 || (error.type === 'insufficient_quota' && !has('quota'))) {
    console.error(error.type);
    process.exit(1);
  } else if (!has('retry-after')) await delay(1000 * response.headers.get('retry-after'));
}

async function callModel() {
  let blocks = [];
  for (;;) {
    const giveUp = new AbortController();
    const timer = has('stall') ? undefined : setTimeout(() => giveUp.abort(), Number(flags['stall-ms']));
    try {
      const response = await fetch(`${process.env.ANTHROPIC_BASE_URL}/v1/messages`, {
        method: 'POST',
        headers: { 'x-api-key': process.env.ANTHROPIC_API_KEY },
        body: JSON.stringify({ model: 'm', stream: true, messages, tools: [{ name: 'run' }] }),
        signal: giveUp.signal,
      });
      if (response.ok) return await readInto(blocks, response, timer).then(() => blocks);
      await recover(response);
    } catch {
      if (!has('repeat')) blocks = [];
    } finally {
      clearTimeout(timer);
    }
  }
}

function add(role, content) {
  if (content.length > 0) messages.push({ role, content });
  fs.writeFileSync('session.json', JSON.stringify(messages));
}

const resultOf = ({ id }, content) => ({ type: 'tool_result', tool_use_id: id, content });
const callsIn = (blocks = []) => blocks.filter(({ type }) => type === 'tool_use');

async function answer(text) {
  const open = has('unpaired') ? [] : callsIn(messages.at(-1)?.content);
  add('user', [...open.map((call) => resultOf(call, 'Interrupted')), { type: 'text', text }]);
  for (;;) {
    const blocks = await callModel();
    add(
      'assistant',
      blocks.filter((block) => block.text !== '' || has('empty')),
    );
    const [call] = callsIn(blocks);
    if (!call) return blocks.map((block) => block.text ?? '').join('');
    add('user', [resultOf(call, (await promisify(exec)(JSON.parse(call.json).command)).stdout)]);
  }
}

function quit() {
  stdout.write(has('modes') ? '' : '\x1b[?1003l', () => process.exit(0));
}

function onKeys(keys, draft) {
  if (keys === '\x04') quit();
  else if (keys === '\t') show('No suggestions\n');
  else if (keys === '\x1a') {
    stdin.setRawMode(false);
    process.once('SIGCONT', () => {
      if (!has('fg')) stdin.setRawMode(true);
      show('Resumed\n');
    });
    process.kill(process.pid, 'SIGTSTP');
  } else if (keys === '\r' || (has('paste') && keys.includes('\r'))) {
    show('\n');
    const line = draft + keys.split('\r')[0];
    if (line) void answer(line).then(() => show('\n> '));
    return '';
  } else {
    show(keys.replaceAll('\r', '\n'));
    return draft + keys.replaceAll('\r', '\n');
  }
  return draft;
}

function converse() {
  let draft = '';
  stdin
    .setRawMode(true)
    .setEncoding('utf8')
    .on('data', (keys) => (draft = onKeys(keys, draft)));
  stdout.on('resize', () =>
    stdout.write(`\x1b[2J${has('resize') ? '' : '\x1b[3J'}\x1b[H${transcript}${stdout.columns} columns`),
  );
  process.on('SIGHUP', () => {});
  for (const event of ['end', 'error'])
    stdin.on(event, () => (has('hang-up') ? setInterval(() => {}, 1) : process.exit(0)));
  stdout.write('\x1b[?1003h');
  show('Ready\n> ');
}

if (isHeadless) {
  const helper = spawn('sleep', ['600'], { stdio: 'ignore' });
  helper.unref();
  if (!has('orphan')) process.on('exit', () => helper.kill());
  for (const prompt of prompts) stdout.write(await answer(prompt));
  if (has('exit')) process.exit(0);
} else converse();
