import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import path from 'node:path';
import fs from 'fs-extra';

/** Writes an npm package whose command is the Node source `code`. Returns the command's file. */
export function writePackage(dir, { command, code = 'console.log("9.9.9")', bin = 'cli.js', ...manifest }) {
  fs.outputJsonSync(path.join(dir, 'package.json'), { ...manifest, bin: { [command]: bin } });
  fs.outputFileSync(path.join(dir, bin), `#!/usr/bin/env node\n${code}`, { mode: 0o755 });
  return path.join(dir, bin);
}

/**
 * An npm registry on loopback with these packages. The last version of a name is its `latest`. With `token` it
 * answers only its bearer, and with `tls`, a key and a certificate, it speaks HTTPS.
 */
export async function startRegistry(dir, packages, { token, tls } = {}) {
  const tarballs = packages.map((given, index) => {
    writePackage(path.join(dir, String(index), 'package'), given);
    return execFileSync('tar', ['-czf', '-', '-C', path.join(dir, String(index)), 'package']);
  });
  const asked = [];
  const server = (tls ? https : http).createServer({ ...tls }, (request, response) => {
    if (token && request.headers.authorization !== `Bearer ${token}`)
      return response.writeHead(401).end('{}');
    const name = decodeURIComponent(request.url.slice(1));
    asked.push(name);
    if (name.endsWith('.tgz')) return response.end(tarballs[parseInt(name)]);
    const versions = packages.flatMap((given, index) => {
      if (given.name !== name) return [];
      const manifest = fs.readJsonSync(path.join(dir, String(index), 'package/package.json'));
      return [[given.version, { ...manifest, dist: { tarball: `${url}/${index}.tgz` } }]];
    });
    response.writeHead(versions.length > 0 ? 200 : 404, { 'content-type': 'application/json' });
    response.end(
      JSON.stringify({
        name,
        versions: Object.fromEntries(versions),
        'dist-tags': { latest: versions.at(-1)?.[0] },
      }),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `${tls ? 'https' : 'http'}://127.0.0.1:${server.address().port}`;
  return { url, asked, close: () => server.close().closeAllConnections() };
}

/** An npm registry on loopback with the packages that a project has installed, so that a real install needs no network. */
export async function serveInstalled(project) {
  const folders = Object.keys(fs.readJsonSync(path.join(project, 'package-lock.json')).packages)
    .map((name) => path.join(project, name))
    .filter((dir) => dir.includes('node_modules') && fs.existsSync(dir));
  const server = http.createServer((request, response) => {
    const name = decodeURIComponent(request.url.slice(1));
    if (/^\d+\.tgz$/.test(name)) {
      const dir = folders[parseInt(name)];
      const args = [
        '-cf',
        '-',
        '--exclude=node_modules',
        '--hard-dereference',
        '-C',
        path.dirname(dir),
        path.basename(dir),
      ];
      return spawn('tar', args).stdout.pipe(response);
    }
    const versions = folders.flatMap((dir, index) => {
      if (!dir.endsWith(`node_modules/${name}`)) return [];
      const manifest = fs.readJsonSync(path.join(dir, 'package.json'));
      return [[manifest.version, { ...manifest, dist: { tarball: `${url}/${index}.tgz` } }]];
    });
    response.writeHead(versions.length > 0 ? 200 : 404, { 'content-type': 'application/json' });
    response.end(JSON.stringify({ name, versions: Object.fromEntries(versions) }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  return { url, close: () => server.close().closeAllConnections() };
}
