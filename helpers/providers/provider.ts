import type { ModelRequest, Protocol } from '../protocols/conversation.js';
import type { ProviderTools } from './tools.js';
import type { Connection, Endpoint } from './connection.js';
import type { VaryingContext } from './context.js';
import { knownFeatures } from './feature-names.js';
import type { ProviderHooks } from './hooks.js';
import { noteKeyVariables } from './keys.js';
import type { PluginSupport } from './plugins.js';
import type { ProviderCli } from './cli.js';

/** A command on the runner's PATH, then its arguments. */
export type AuthCommand = [string, ...string[]];

/** How the user's login is found for a run on real tokens. The ways are tried in the order given here. */
export interface ProviderAuth {
  /** The package that a program on this provider needs. */
  sdk?: string;
  /** Variables that hold a login's token. One that is found elsewhere reaches the subject in the first. */
  variables: [string, ...string[]];
  /** The token in the user's credentials file, while it is valid. */
  storedToken?(runnerEnv: NodeJS.ProcessEnv): string | undefined;
  /** The variable that holds an API key, which is not a login. */
  apiKey?: string;
  /** Succeeds when the user is logged in. */
  status?: AuthCommand;
  /** Takes the place of `status` for a version of its program that does not know a flag in that. */
  olderStatus?: AuthCommand;
  /** Prints the token. */
  token?: AuthCommand;
  /** The variables of `connect` that have nothing to do with the gateway. */
  keeps?: string[];
  /** The hosts that a program on the login needs, written as in `network.allow`. */
  hosts?: string[];
  /** A login takes the model names of the API, so `connect` is given `E2E_MODEL` on one too. */
  takesModel?: boolean;
  /** A sentence that says how to log in. */
  fix: string;
}

/** An agent runtime, as data. Nothing else in the harness knows one provider from another. */
export interface Provider {
  /** Names its project and its variables. */
  name: string;
  /** The exact version of its CLI that tests must run on. By default any will do. */
  version?: string;
  /** The major version that its CLI must have, as in `opencode@2`. */
  major?: number;
  /** What it speaks to the model. */
  protocol: Protocol;
  /** What it speaks instead when `connect` is given a `vendor` that takes only that. */
  otherProtocols?: Protocol[];
  /** The variables and files that point the runtime at the gateway. */
  connect(endpoint: Endpoint): Connection;
  /** What its tools are called. */
  tools?: ProviderTools;
  /** What its hook events are called, and how its hooks are set up and watched. */
  hooks?: ProviderHooks;
  /** The placeholder that it asks for, and that the gateway lists, unless `connect` is given a `model`. */
  model?: string;
  /** Text that the runtime puts into user messages, which is not part of the prompt. Use the `g` flag. */
  injected?: RegExp[];
  /**
   * Like `injected`, for a text that is a message by itself, such as a skill's body. A chain goes on through it,
   * and a rule may still name it as `user`.
   */
  notices?: RegExp[];
  /** It sends a stop hook's reason as if the person had typed it. */
  hasBareStopReason?: boolean;
  /** What it tells the model that differs between runs or machines, which `toMatchContext` leaves out. */
  varying?: VaryingContext;
  /** The answer to a housekeeping request of its own, such as a title; `undefined` for any other request. */
  sideAnswer?(request: ModelRequest): string | undefined;
  /** What it cannot do, with the reason that a skipped test shows. */
  lacks?: Record<string, string>;
  /** What its CLI also lacks below a version, such as `{ '2.0.0': { mcp: 'it has no MCP client yet' } }`. */
  lacksBefore?: Record<string, Record<string, string>>;
  /** Variables in which a person may keep a real key for it, beyond those in `auth`. Their values are masked. */
  keyVariables?: string[];
  /** How a user's login is found. */
  auth?: ProviderAuth;
  /** Its own CLI, which the `agent` fixture starts. */
  cli?: ProviderCli;
  /** How that CLI takes plugins. Without this, `agent.install` takes only skills. */
  plugins?: PluginSupport;
}

/** A provider that has a CLI of its own. */
export type CliProvider = Provider & { cli: ProviderCli };

export const EXACT_VERSION = /^\d+\.\d+\.\d+(-[\w.-]+)?$/;

/** The features that any version of it lacks. */
export const lackedBy = ({ lacks, lacksBefore = {} }: Provider): string[] =>
  [lacks ?? {}, ...Object.values(lacksBefore)].flatMap(Object.keys);

/** Makes a provider known, unchecked. The built-in ones are checked by their types, so that the import stays cheap. */
export function register<Given extends Provider>(provider: Given): Given {
  const { keyVariables = [], auth } = provider;
  for (const feature of lackedBy(provider)) knownFeatures.add(feature);
  noteKeyVariables([...keyVariables, ...(auth?.variables ?? []), ...(auth?.apiKey ? [auth.apiKey] : [])]);
  return provider;
}
