import fs from 'node:fs';

/** The command and arguments that run `code` in Node. */
export const node = (code) => [process.execPath, ['-e', code]];

/** Source text that keeps a Node program alive. */
export const STAY = 'setInterval(() => {}, 1000);';

export function isAlive(pid) {
  try {
    process.kill(pid, 0);
    return process.platform !== 'linux' || !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

/** The error that a promise, or a function's promise, rejects with. */
export const errorOf = (work) =>
  (typeof work === 'function' ? work() : work).then(
    () => {
      throw new Error('It was expected to fail, and it did not.');
    },
    (error) => error,
  );

/** The message of an assertion that must fail. */
export const failure = async (assertion) => (await errorOf(assertion)).message;

/** Posts a Chat Completions request to a gateway. */
export const chat = (url, messages, rest = {}) =>
  fetch(`${url}/v1/chat/completions`, {
    method: 'POST',
    body: JSON.stringify({
      model: 'm',
      messages: typeof messages === 'string' ? [{ role: 'user', content: messages }] : messages,
      ...rest,
    }),
  });

/** Source text of `ask(prompt)`, which does the same from inside a subject. */
export const ASK = `const ask = (content, tools) => fetch(process.env.OPENAI_BASE_URL + '/chat/completions', {
  method: 'POST',
  headers: { authorization: 'Bearer ' + process.env.OPENAI_API_KEY },
  body: JSON.stringify({ model: 'm', messages: [{ role: 'user', content }], tools }),
});`;

/** A program that prints `text` and stays. */
export const printing = (text) => node(`process.stdout.write(${JSON.stringify(text)}); ${STAY}`);

/** A program that prints `frames[0]`, then the next one at each key. */
export const stepping = (...frames) =>
  node(`const frames = ${JSON.stringify(frames)}; const next = () => process.stdout.write(frames.shift() ?? '');
    process.stdin.setRawMode(true).on('data', next); next();`);

/** A program that prints `setUp`, and then shows all input as JSON behind `got`. */
export const listening = (setUp = '') =>
  node(`let all = ''; const show = () => process.stdout.write('\\x1b[H\\x1b[2Jgot ' + JSON.stringify(all));
    process.stdin.setRawMode(true).setEncoding('utf8').on('data', (text) => { all += text; show(); });
    process.stdout.write(${JSON.stringify(setUp)}); show();`);

/** The messages of the doubts so far, which then no longer fail the test. */
export const takeDoubts = ({ timeline }) => timeline.doubts.splice(0).map(({ message }) => message);
