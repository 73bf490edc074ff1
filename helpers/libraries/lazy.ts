// The libraries that importing the package must not load, since every worker of every user would pay for them.
import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);

/** Stands for a library, and loads it when a member is first read. So read none at the top of a file. */
function lazy<Library extends object>(name: string): Library {
  let loaded: Library | undefined;
  return new Proxy({} as Library, {
    get: (_, member) => (loaded ??= require(name) as Library)[member as keyof Library],
  });
}

export const encoding = lazy<typeof import('@exodus/bytes/encoding-lite.js')>(
  '@exodus/bytes/encoding-lite.js',
);
export const eventSource = lazy<typeof import('eventsource-parser')>('eventsource-parser');
export const fflate = lazy<typeof import('fflate')>('fflate');
export const fs = lazy<typeof import('fs-extra')>('fs-extra');
export const genaiPrices = lazy<typeof import('@pydantic/genai-prices')>('@pydantic/genai-prices');
export const git = lazy<typeof import('simple-git')>('simple-git');
export const graphemes = lazy<typeof import('@xterm/addon-unicode-graphemes')>(
  '@xterm/addon-unicode-graphemes',
);
export const httpProxy = lazy<typeof import('http-proxy-agent')>('http-proxy-agent');
export const httpsProxy = lazy<typeof import('https-proxy-agent')>('https-proxy-agent');
export const images = lazy<typeof import('image-size')>('image-size');
export const jsonc = lazy<typeof import('jsonc-parser')>('jsonc-parser');
export const levenshtein = lazy<typeof import('fastest-levenshtein')>('fastest-levenshtein');
export const mcpNode = lazy<typeof import('@modelcontextprotocol/node')>('@modelcontextprotocol/node');
export const mcpServer = lazy<typeof import('@modelcontextprotocol/server')>('@modelcontextprotocol/server');
export const mcpStdio = lazy<typeof import('@modelcontextprotocol/server/stdio')>(
  '@modelcontextprotocol/server/stdio',
);
export const mdast = lazy<typeof import('mdast-util-from-markdown')>('mdast-util-from-markdown');
export const mdastText = lazy<typeof import('mdast-util-to-string')>('mdast-util-to-string');
export const nodePty = lazy<typeof import('node-pty')>('node-pty');
export const packlist = (tree: object, options: object): Promise<string[]> =>
  (require('npm-packlist') as typeof packlist)(tree, options);
export const picomatch = lazy<typeof import('picomatch')>('picomatch');
export const semver = lazy<typeof import('semver')>('semver');
const ansi = lazy<typeof import('strip-ansi')>('strip-ansi');
export const stripAnsi = (text: string): string => ansi.default(text);
export const toml = lazy<typeof import('smol-toml')>('smol-toml');
export const v = lazy<typeof import('valibot')>('valibot');
export const which = lazy<typeof import('which')>('which');
export const ws = lazy<typeof import('ws')>('ws');
export const xterm = lazy<typeof import('@xterm/headless')>('@xterm/headless');
export const yaml = lazy<typeof import('yaml')>('yaml');
