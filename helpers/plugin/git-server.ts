// Serves a folder as a git repository on loopback. Some CLIs run a plugin in place when it comes from a folder, and
// only one that comes from a URL lies where its users have it.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { pipeline } from 'node:stream';
import { promisify } from 'node:util';
import { createGunzip } from 'node:zlib';
import { runnerEnvironment } from '../settings/settings.js';
import { initRepository } from '../workspace/git.js';

interface ServedRepository {
  port: number;
  /** The same for the same files. */
  commit(): string;
  /** Commits a file anew. */
  update(file: string): Promise<void>;
  close(): void;
}

const DATE = '1700000000 +0000';

/** The repository answers at any path. It is made outside `dir`, with no config of the user's. */
export async function serveRepository(dir: string): Promise<ServedRepository> {
  const top = fs.mkdtempSync(path.join(os.tmpdir(), 'fleetwright-git-'));
  const { PATH, SystemRoot } = runnerEnvironment();
  const env = { PATH, SystemRoot, GIT_CONFIG_NOSYSTEM: '1', GIT_AUTHOR_DATE: DATE, GIT_COMMITTER_DATE: DATE };
  const quick = [
    '-c',
    'core.compression=0',
    '-c',
    'core.fsync=none',
    '-c',
    'pack.window=0',
    '-c',
    'maintenance.auto=false',
  ];
  const git = async (...args: string[]): Promise<string> => {
    const place = [`--git-dir=${path.join(top, '.git')}`, `--work-tree=${dir}`];
    return (
      await promisify(execFile)('git', [...quick, ...place, ...args], { cwd: dir, env, maxBuffer: Infinity })
    ).stdout;
  };
  const update = async (file: string): Promise<void> => {
    await git('add', '--force', '--', file);
    await git('commit', '--quiet', '--allow-empty', '--message', 'Release');
  };

  const server = http.createServer((request, response) => {
    const isOffer = request.method === 'GET';
    if (!request.url?.endsWith('git-upload-pack')) return void response.writeHead(404).end();
    response.setHeader(
      'content-type',
      `application/x-git-upload-pack-${isOffer ? 'advertisement' : 'result'}`,
    );
    if (isOffer) response.write('001e# service=git-upload-pack\n0000');
    const args = [...quick, 'upload-pack', '--stateless-rpc', ...(isOffer ? ['--advertise-refs'] : []), top];
    const child = spawn('git', args, { env, stdio: ['pipe', 'pipe', 'ignore'] }).on('error', () =>
      response.destroy(),
    );
    const unzip = request.headers['content-encoding'] === 'gzip' ? [createGunzip()] : [];
    pipeline([request, ...unzip, child.stdin], () => undefined);
    pipeline(child.stdout, response, () => undefined);
  });
  const close = (): void => {
    server.close().closeAllConnections();
    fs.rmSync(top, { recursive: true, force: true, maxRetries: 3 });
  };

  try {
    initRepository(top);
    await update('.');
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const commit = (): string =>
      fs.readFileSync(path.join(top, '.git', 'refs', 'heads', 'main'), 'utf8').trim();
    return { port: (server.address() as AddressInfo).port, commit, update, close };
  } catch (error) {
    close();
    throw error;
  }
}
