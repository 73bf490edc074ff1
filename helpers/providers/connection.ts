import path from 'node:path';
import { type JsonObject, mapValues } from '../text/json.js';
import type { VendorName } from '../settings/vendors.js';
import { writeConfig } from './config-file.js';
import type { HookScripts } from './hooks.js';
import type { Folders } from '../workspace/folders.js';

/** The real model behind the gateway. Under `replay` it is the one that the recording was made with. */
export interface RealModel {
  /** The upstream that `E2E_VENDOR` names, for a runtime with `otherProtocols`. */
  vendor?: VendorName;
  /** The model to build requests for. It is missing under the script, and where the runtime keeps its own. */
  model?: string;
  /** Ollama or llama.cpp runs it. They take only plain functions as tools, and have no search for tools. */
  local?: boolean;
}

/** A model on a CPU may read a prompt for longer than a CLI waits. The test's own timeout still holds. */
export const LOCAL_PATIENCE_MS = 3_600_000;

/** What a provider needs to know to point its runtime at the gateway. */
export interface Endpoint extends Folders, RealModel {
  /** The gateway's origin, with no path. */
  url: string;
  /** Issued for this one program. It is worth nothing outside the test. */
  key: string;
  /** Where the program starts. */
  cwd: string;
  /** Shared by all tests, for what a CLI unpacks on its first start. */
  cacheDir: string;
  /** What the test has added with `agent.configure` and `mcp.serve`. */
  extensions?: Extensions;
}

/** What a test adds to an agent CLI, in a form that every provider can put into its own config. */
export interface Extensions {
  /** Servers on standard input and output, by name. Their tools are allowed. */
  mcpServers?: Record<string, { command: string; args?: string[] }>;
  /** The URLs of servers on streamable HTTP, by name. Their tools are allowed. */
  mcpUrls?: Record<string, string>;
  /**
   * The absolute path of a Node script that runs before each shell command. It gets the CLI's own JSON about the
   * call on standard input. To block the command it exits with 2, and gives its reason on standard error.
   */
  shellHook?: string;
  /**
   * Node scripts by event. Each gets the CLI's own JSON on standard input. Exit code 2, with a reason on standard
   * error, blocks a prompt or a tool, and from `stop` forces another turn.
   */
  hooks?: HookScripts;
}

/** Both kinds of MCP server by name, each in a CLI's own form. */
export function mcpEntries(
  { mcpServers = {}, mcpUrls = {} }: Extensions = {},
  local: (server: { command: string; args?: string[] }) => JsonObject,
  remote: (url: string) => JsonObject,
): Record<string, JsonObject> {
  return { ...mapValues(mcpServers, local), ...mapValues(mcpUrls, remote) };
}

/** What points a runtime at the gateway. */
export interface Connection {
  env?: Record<string, string>;
  /**
   * Files by their path in the home. An object is JSON, or TOML by the file's name, and is merged under what
   * the test has put there. Text is written only where there is no file yet.
   */
  files?: Record<string, string | JsonObject>;
}

/** The variables that the official SDKs read, so that a program built on one needs no set-up. */
export function sdkConnection({ url, key }: Endpoint): Connection {
  return {
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: key,
      OPENAI_BASE_URL: `${url}/v1`,
      OPENAI_API_KEY: key,
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_API_KEY: key,
    },
  };
}

/** For a program under test: the SDKs' variables, and on top of them its provider's connection. */
export function programConnection(
  provider: { connect(endpoint: Endpoint): Connection } | undefined,
): (endpoint: Endpoint) => Connection {
  return (endpoint) => {
    const own = provider?.connect(endpoint);
    return { ...own, env: { ...sdkConnection(endpoint).env, ...own?.env } };
  };
}

/** Writes a connection's files and returns its variables. */
export function applyConnection(
  { env = {}, files = {} }: Connection,
  homeDir: string,
): Record<string, string> {
  for (const [name, content] of Object.entries(files)) writeConfig(path.join(homeDir, name), content);
  return env;
}
