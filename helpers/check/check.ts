import stripAnsi from 'strip-ansi';
import { findPlugins, type Plugin } from '../plugin/find.js';
import { mcpServersOf } from '../plugin/parts.js';
import type { AgentTerminal } from '../agent/terminal.js';
import { type ScriptedCall, tool } from '../model/tools/tool.js';
import type { ModelRequest } from '../protocols/conversation.js';
import type { PartKind } from '../providers/plugins.js';
import { asObject, messageOf } from '../text/json.js';
import { checkHooks } from './hooks.js';
import {
  checkCommand,
  checkSkill,
  checkSubagent,
  commandsOf,
  offeredName,
  offersToolOf,
  type Part,
  skillsOf,
  subagentsOf,
} from './parts.js';
import { type AgentResult, failed, type PartStatus, type PartCheck, PASSED, skipped } from './result.js';
import { ask, type Driven, endChain, quoteOf, type PromptRun, submit } from './session.js';

const PROMPT = 'Check the installed plugin.';
const FILE = 'fleetwright-check.txt';
const ECHO = tool.shell('echo checked');
/** Harmless, and inside the workspace. They provoke the hooks around tools. */
const PROVOCATIONS = [ECHO, tool.write(FILE, 'one\n'), tool.read(FILE), tool.edit(FILE, 'one', 'two')];

/** Drives one agent's CLI with a plugin, in as few runs as it can. */
class PluginCheck {
  readonly #checks: PartCheck[] = [];
  #terminal: Promise<AgentTerminal> | undefined;

  constructor(
    private readonly driven: Driven,
    private readonly plugins: Plugin[],
  ) {}

  async run(dir: string): Promise<AgentResult> {
    const { agent, model } = this.driven;
    const { provider } = agent;
    const skills = this.plugins.flatMap(skillsOf);
    let isInstalled = false;

    const chain = model.when({ text: PROMPT, tool: /./ });
    const load =
      (skill: Part) =>
      (request: ModelRequest): ScriptedCall => {
        const name = offeredName(skill, request, provider);
        return name ? tool.skill(name) : ECHO;
      };
    for (const step of [...PROVOCATIONS.map((call) => () => call.anyway()), ...skills.map(load)])
      chain.reply((request) => (isInstalled ? step(request) : 'Nothing is installed.'));
    endChain(chain);
    endChain(model.when({}, { optional: true }));

    const bare = await ask(this.driven, PROMPT);
    const refusal = bare.requests[0]
      ? await agent.install(dir).then(() => '', messageOf)
      : `${provider.name} does not run, even without the plugin.${quoteOf(bare.said)}`;
    isInstalled = !refusal;
    const run = refusal ? undefined : await ask(this.driven, PROMPT);
    const fault =
      refusal ||
      (run?.requests[0] ? '' : `with it, ${provider.name} sends no request.${quoteOf(run?.said ?? '')}`);
    for (const { name } of this.plugins)
      this.#checks.push({ kind: 'install', name, ...(fault ? failed(fault) : PASSED) });
    if (!run || fault) return { checks: this.#checks };

    for (const skill of skills)
      await this.#add('skill', skill, () => checkSkill(skill, run, model, provider));
    for (const plugin of this.plugins) {
      for (const command of commandsOf(plugin, provider))
        await this.#add('command', command, () => this.#checkCommand(command));
      for (const subagent of subagentsOf(plugin))
        await this.#add('subagent', subagent, () => checkSubagent(subagent, run));
      for (const [name, server] of Object.entries(mcpServersOf(plugin)))
        await this.#add('mcp', { name, plugin }, () => this.#checkServer(name, server, run));
    }
    const hooks = await checkHooks(this.driven, this.plugins, () => this.#launch());
    for (const { outcome, ...hook } of hooks) await this.#add('hook', hook, () => outcome);
    return { checks: this.#checks, addedTokens: this.#tokensOf(run) - this.#tokensOf(bare) };
  }

  async #add(
    kind: PartKind,
    { name, plugin }: Pick<Part, 'name' | 'plugin'>,
    look: () => PartStatus | Promise<PartStatus>,
  ): Promise<void> {
    const ignored = this.driven.agent.provider.plugins?.ignores?.[kind];
    const outcome = ignored
      ? skipped(`${ignored}.`)
      : await (async () => look())().catch((error: unknown) => failed(messageOf(error)));
    this.#checks.push({ kind, name: this.plugins.length > 1 ? `${plugin.name}:${name}` : name, ...outcome });
  }

  #launch(): Promise<AgentTerminal> {
    return (this.#terminal ??= this.driven.agent.launch({ permissions: 'allow' }));
  }

  async #checkCommand(command: Part): Promise<PartStatus> {
    const { name, plugin, fields } = command;
    const ways = this.driven.agent.provider.plugins?.command?.(name, plugin.name) ?? [{ prompt: `/${name}` }];
    const outcomes: PartStatus[] = [];
    for (const { prompt, args, inTerminal } of ways) {
      const text = fields['argument-hint'] ? `${prompt} example`.trim() : prompt;
      const run = inTerminal
        ? await submit(this.driven, await this.#launch(), text)
        : await ask(this.driven, text, args);
      const outcome = checkCommand(command, run);
      if (outcome.status !== 'failed') return outcome;
      outcomes.push(outcome);
    }
    return outcomes[0] ?? skipped('its provider knows no way to give it.');
  }

  async #checkServer(name: string, server: unknown, run: PromptRun): Promise<PartStatus> {
    const { agent } = this.driven;
    if (offersToolOf(name, run, agent.provider)) return PASSED;
    if (!asObject(server)['command'])
      return skipped('it is a remote server, and offered no tools without a network or a login.');
    const args = agent.provider.plugins?.mcpStatus;
    const status = args && (await agent.run(args, { timeoutMs: 60_000 }));
    const said = [run.said, status?.stdout, status?.stderr].join('\n');
    return failed(`it offers the model no tools.${quoteOf(stripAnsi(said), name)}`);
  }

  #tokensOf({ requests: [first] }: PromptRun): number {
    return this.driven.model.timeline.calls.find(({ request }) => request === first)?.reply?.usage.input ?? 0;
  }
}

/** Checks every part of the plugins in a folder, which must have some for this agent. */
export function checkPlugin(driven: Driven, dir: string): Promise<AgentResult> {
  return new PluginCheck(driven, findPlugins(dir, driven.agent.provider).plugins).run(dir);
}
