/**
 * The program that takes the place of a hook's shell: `node watcher.cjs RUN_FOLDER SHELL ARGUMENTS…`. It starts that
 * shell, copies its streams into the folder, and ends as the shell does.
 */
export const WATCHER = `const { spawn } = require('node:child_process');
const fs = require('node:fs');

const [run, ...command] = process.argv.slice(2);
const { FLEETWRIGHT_NODE_OPTIONS: nodeOptions, ...env } = process.env;
if (nodeOptions) env.NODE_OPTIONS = nodeOptions;

// These have a session of their own, so that they outlive a signal to the hook's group.
const aside = (script, args, stdout) =>
  spawn('/bin/sh', ['-c', script, 'sh', ...args], {
    stdio: ['pipe', stdout, 'ignore'],
    env: { PATH: '/usr/bin:/bin:' + env.PATH },
    detached: true,
  });
// What the hook leaves running may write on after this process has gone, so the copying is not done here.
const copiers = ['stdout', 'stderr'].map((name, at) => aside('exec tee "$1"', [run + '/' + name], at + 1));
// SIGKILL cannot be passed on. This sees its input end, and does to the hook what was meant for it.
const guard = aside('read -r pid; read -r done || { : > "$1/stopped"; kill -KILL "$pid"; }', [run], 'ignore');
guard.stdin.on('error', () => {});

// Node gives a child sockets, on which /dev/stdin and /dev/stderr cannot be opened. Pipes must stay pipes.
const copy = 'trap "" TERM INT HUP; command -p cat';
const throughPipes = \`exec "$@" < <(\${copy} 2>&-) > >(\${copy} 2>&-) 2> >(\${copy} >&2)\`;
// With -p, bash reads no BASH_ENV. So it is with --posix, but before 5.1 that has no <(…).
const [file, ...args] = fs.fstatSync(0).isFIFO()
  ? ['/bin/bash', '--norc', '-p', '-c', 'set +p; ' + throughPipes, 'bash', ...command]
  : command;
const hook = spawn(file, args, { env, stdio: ['pipe', ...copiers.map((copier) => copier.stdin)] });
guard.stdin.write(hook.pid + '\\n');
for (const copier of copiers) copier.stdin.destroy();

hook.stdin.on('error', () => {});
process.stdin.on('data', (data) => {
  fs.appendFileSync(run + '/stdin', data);
  hook.stdin.write(data);
});
process.stdin.on('end', () => hook.stdin.end());

function leadsGroup() {
  try {
    return process.kill(-process.pid, 0);
  } catch {
    return false;
  }
}
for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) {
  process.on(signal, () => {
    if (!fs.existsSync(run + '/stopped')) fs.writeFileSync(run + '/stopped', '');
    // A CLI that gives a hook a group of its own signals all of it.
    if (!leadsGroup()) hook.kill(signal);
  });
}

const ending = (emitter, event) => new Promise((resolve) => emitter.on(event, resolve).on('error', resolve));
const copied = Promise.all([ending(process.stdin, 'end'), ...copiers.map((copier) => ending(copier, 'exit'))]);
hook.on('exit', async (exitCode, signal) => {
  guard.stdin.end('done\\n');
  // The streams stay open for as long as anything that the hook has left running holds them.
  await Promise.race([copied, new Promise((resolve) => setTimeout(resolve, 500))]);
  fs.writeFileSync(run + '/end', JSON.stringify({ exitCode, signal }));
  if (signal) {
    process.removeAllListeners(signal);
    if (signal !== 'SIGUSR1') process.kill(process.pid, signal);
  }
  process.exit(exitCode ?? 128 + require('node:os').constants.signals[signal]);
});
`;
