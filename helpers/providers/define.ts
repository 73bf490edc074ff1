// Checks a provider of the user's own. Playwright does not type-check a config, and a misspelt field would be ignored.
import { fields, oneOf, parseWith, prose, recordOf, type Schema } from '../files/schema.js';
import { v } from '../libraries/lazy.js';
import { CODECS } from '../protocols/codecs.js';
import { describeValue } from '../text/check.js';
import { asObject, asString, mapValues } from '../text/json.js';
import { type CallSite, callSite } from '../timeline/call-site.js';
import type * as Cli from './cli.js';
import type { VaryingContext } from './context.js';
import { misspeltFeature } from './feature-names.js';
import { type CommandHooks, HOOK_EVENTS, type ProviderHooks } from './hooks.js';
import type { PluginSupport } from './plugins.js';
import {
  type CliProvider,
  EXACT_VERSION,
  lackedBy,
  type Provider,
  type ProviderAuth,
  register,
} from './provider.js';
import type { ProviderTools } from './tools.js';

/** The compiler sees to it that no field of `Shape` is left out. All but those in `required` are optional. */
function shape<Shape>(all: Record<keyof Shape, Schema>, ...required: (keyof Shape)[]): Schema {
  const needed = Object.entries<Schema>(all).filter(([name]) => required.includes(name as keyof Shape));
  return fields({
    ...mapValues<Schema, Schema>(all, (one) => v.optional(one)),
    ...Object.fromEntries(needed),
  });
}

const each = <Name extends string>(schema: Schema, ...names: Name[]): Record<Name, Schema> =>
  Object.fromEntries(names.map((name) => [name, schema])) as Record<Name, Schema>;

function basics() {
  const [text, pattern] = [v.string(), v.instance(RegExp)];
  return {
    text,
    pattern,
    texts: v.array(text),
    patterns: v.array(pattern),
    code: v.function(),
    flag: v.boolean(),
    ms: v.number(),
  };
}

function cliSchema(): Schema {
  const { text, texts, pattern, code, flag, ms } = basics();
  const args = v.union([texts, fields({ lacks: text })], 'a list of arguments, or { lacks }');
  const cue = shape<Cli.Cue>({ key: text, paste: text, shows: pattern }, 'shows');
  const mode = shape<Cli.PermissionMode>(
    { headless: args, interactive: args, cue },
    'headless',
    'interactive',
  );
  const earlier = fields({ package: text, last: text });
  const dialog = { question: pattern, approve: text, deny: text, pressAgainMs: ms };
  const choice = { shows: pattern, offered: code, keys: code, pressAgainMs: ms };
  return shape<Cli.ProviderCli>(
    {
      ...each(text, 'install', 'instructionsFile', 'skillsDir', 'summaryHeading'),
      ...each(texts, 'interactive', 'keysBeforeEnter', 'folderFlags', 'interrupt', 'sandboxProbe'),
      ...each(pattern, 'ready', 'busy', 'summaryRequest'),
      ...each(code, 'headless', 'resume', 'attach', 'changesParentFolders'),
      ...each(ms, 'readyTimeoutMs', 'enterDelayMs'),
      command: prose(),
      promptOnStdin: flag,
      quit: v.union([text, texts], 'a command, or a list of keys'),
      npm: shape<Cli.NpmSource>(
        { package: text, tested: text, earlier, fetchesProgram: flag },
        'package',
        'tested',
      ),
      probe: shape<Cli.Probe>({ key: text, shows: pattern, pressAgainMs: ms }, 'key', 'shows'),
      permission: shape<Cli.PermissionDialog>(dialog, 'question', 'approve', 'deny'),
      modes: shape<Cli.PermissionModes>({
        ...each(mode, 'allow', 'default', 'plan'),
        presets: v.array(texts),
        flags: texts,
      }),
      choice: shape<Cli.ChoiceDialog>(choice, 'shows', 'offered', 'keys'),
      compact: fields({ command: text, done: pattern }),
    },
    'command',
  );
}

function providerSchema(): Schema {
  const { text, texts, pattern, patterns, code, flag } = basics();
  const protocol = oneOf(...Object.keys(CODECS));
  const matching = (form: RegExp, wanted: string): Schema => v.pipe(v.string(wanted), v.regex(form, wanted));
  const shells = v.union(
    [oneOf('bashOnPath', 'bash', 'account'), fields({ prefix: text })],
    'bashOnPath, bash, account or { prefix }',
  );
  const commands = shape<CommandHooks>(
    {
      shell: shells,
      toolVariable: matching(/^[A-Za-z_]\w*$/, 'the name of a variable'),
      declaredIn: texts,
      limitMs: code,
      eventOf: code,
    },
    'shell',
    'declaredIn',
    'limitMs',
  );
  const tools = shape<ProviderTools>({
    ...each(code, 'shell', 'read', 'write', 'edit', 'skill', 'skills', 'askUser', 'mcp', 'subagent'),
    ...each(code, 'search', 'reach', 'unwrap', 'identify', 'followUp', 'finish'),
    ...each(pattern, 'skillBody', 'mcpName', 'failure', 'refusal'),
    readsBeforeEdit: flag,
    success: recordOf(pattern),
    ...each(v.array(v.tuple([pattern, text], 'a RegExp and its advice')), 'faults', 'skillFaults'),
  });
  const events = shape<ProviderHooks['events']>(each(texts, ...HOOK_EVENTS));
  const hooks = { events, otherEvents: texts, shellTools: texts, files: code, commands };
  const auth = {
    ...each(text, 'sdk', 'apiKey', 'fix'),
    ...each(texts, 'variables', 'status', 'olderStatus', 'token', 'keeps', 'hosts'),
    storedToken: code,
    takesModel: flag,
  };
  const plugins = {
    ...each(texts, 'manifests', 'marketplaces'),
    ...each(code, 'install', 'inspect', 'converse', 'readRun', 'command', 'replaceShell'),
    ...each(flag, 'needsNoMarketplace', 'inspectsOnlyFaults'),
    withoutShell: pattern,
    ignores: recordOf(text),
  };
  return shape<Provider>(
    {
      protocol,
      tools,
      model: text,
      major: v.number(),
      hasBareStopReason: flag,
      keyVariables: texts,
      ...each(code, 'connect', 'sideAnswer'),
      ...each(patterns, 'injected', 'notices'),
      name: matching(/^[\w-]+$/, 'a name of letters, digits and dashes'),
      version: matching(
        EXACT_VERSION,
        'an exact version, such as 1.2.3, so that every run tests the same CLI',
      ),
      otherProtocols: v.array(protocol),
      hooks: shape<ProviderHooks>(hooks, 'events', 'files'),
      varying: shape<VaryingContext>({ values: recordOf(pattern), unordered: patterns }),
      lacks: recordOf(v.optional(text)),
      lacksBefore: recordOf(recordOf(text)),
      auth: shape<ProviderAuth>(auth, 'variables'),
      cli: cliSchema(),
      plugins: shape<PluginSupport>(plugins, 'manifests', 'install'),
    },
    'name',
    'protocol',
    'connect',
  );
}

/** Built once, since each test has its provider checked again. */
let schema: Schema | undefined;

/** By name, since a provider is copied on its way to a test. */
const sites = new Map<string, CallSite | undefined>();

const checked = new WeakSet<Provider>();

/** Where the user has defined it. */
export const siteOfProvider = ({ name }: Provider): CallSite | undefined => sites.get(name);

/** Checks a provider of your own. Pass the result to `providerProjects`, or as the `provider` option. */
export function defineProvider(provider: CliProvider): CliProvider;
/** Checks a provider that has no CLI of its own. */
export function defineProvider(provider: Provider): Provider;
export function defineProvider(provider: Provider): Provider {
  schema ??= providerSchema();
  parseWith(schema, provider, ({ at, problem, isKey, given }) => {
    const whose = `the provider ${asString(asObject(provider)['name'])}`.trim();
    const what = at.length > 0 ? `"${at.join('.')}" of ${whose}` : 'A provider';
    throw new TypeError(`${what} ${problem}${isKey ? '' : `, but it is ${describeValue(given)}.`}`);
  });
  for (const name of lackedBy(provider)) {
    const meant = misspeltFeature(name);
    if (meant)
      throw new TypeError(
        `The provider ${provider.name} lacks "${name}", which is no feature; did you mean "${meant}"?`,
      );
  }
  // The harness checks it again later, from no line of the user's.
  if (!checked.has(provider)) sites.set(provider.name, callSite() ?? sites.get(provider.name));
  checked.add(provider);
  return register(provider);
}
