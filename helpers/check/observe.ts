// Installs one plugin into one CLI, drives the CLI, and notes what it sees. It judges nothing.
import fs from 'node:fs';
import path from 'node:path';
import type { Agent } from '../agent/agent.js';
import { whyUnwatchable } from '../agent/hooks/intercept.js';
import type { Installation } from '../agent/install.js';
import { runnerOf } from '../agent/runner.js';
import type { Workspace } from '../launch/workspace.js';
import type { Model } from '../model/model.js';
import type { Plugin } from '../plugin/find.js';
import { answersFor } from '../plugin/options.js';
import type { Diagnostic, HookEnding, Listing } from '../providers/plugins.js';
import { labelOf } from '../providers/registry.js';
import { messageOf } from '../text/json.js';
import type { HookRun } from '../timeline/hook-run.js';
import { absentPrograms } from './absent.js';
import { baselineOf, tokensOf } from './baseline.js';
import { Driver } from './driver.js';
import { hooksOf, joinRuns } from './hook-runs.js';
import type { Observation, SeenPart } from './observation.js';
import { takeOffered } from './offered.js';
import { factsOf, inAuthorsTerms, placeDiagnostics } from './places.js';
import { needsOtherTool, toolsOffered } from './probes/provoking.js';
import { isNamed, isVariable, NO_TERMS } from './promises/terms.js';
import { outcomesOf, Trial } from './promises/trial.js';
import { Roster } from './roster.js';
import { Sessions } from './sessions.js';
import { Tour } from './tour.js';

export interface Driven {
  agent: Agent;
  model: Model;
  workspace: Workspace;
}

/** Sets up a hook of ours that stops a call which could do harm, after the plugin's own hooks have seen it. */
function holder({ agent }: Driven, tempDir: string): (isHeld: boolean) => void {
  const [flag, script] = [path.join(tempDir, 'held'), path.join(tempDir, 'hold.cjs')];
  const refusal = "console.error('The check does not run this call.'), process.exit(2)";
  fs.writeFileSync(script, `if (require('node:fs').existsSync(${JSON.stringify(flag)})) ${refusal};\n`);
  agent.configure({ hooks: { beforeTool: script } });
  return (isHeld) => (isHeld ? fs.writeFileSync(flag, '') : fs.rmSync(flag, { force: true }));
}

/** For a server that has failed with no word from the CLI: what it prints when it is started as the CLI lists it. */
async function wordsOfServer(
  { id, kind, name, start: [program, ...args] = [] }: SeenPart,
  workspace: Workspace,
): Promise<Diagnostic> {
  const ran = workspace.run(program ?? id, args, { input: '', timeoutMs: 20_000 });
  return {
    severity: 'error',
    message: await ran.then(({ stderr }) => stderr, messageOf),
    part: { kind, name },
  };
}

/** `checkedDir` is where the paths of the observation start. */
export async function observe(
  driven: Driven,
  plugin: Plugin,
  checkedDir: string,
  terms = NO_TERMS,
): Promise<Observation> {
  const { agent, model, workspace } = driven;
  const { provider, folders } = agent;
  const { projectDir } = folders;
  const roster = new Roster(plugin, provider);
  const canHold = roster.parts.some(needsOtherTool) && !!provider.hooks?.commands;
  const limitOf = (run: HookRun): number | undefined => {
    const { timeout, ownEvent = '' } = hooksOf(run, undefined, roster.parts)[0]?.hook ?? {};
    return timeout && provider.hooks?.commands?.limitMs(timeout, ownEvent);
  };
  const hold = canHold ? holder(driven, folders.tempDir) : () => undefined;
  const sessions = new Sessions(agent, new Driver({ agent, model, projectDir, hold, limitOf }));

  const config = Object.fromEntries(terms.config.map(({ name, value }) => [name, value]));
  const answers = answersFor(plugin, config);
  const trials: { with?: Trial; without?: Trial } = {};
  const diagnostics: Diagnostic[] = [];
  const endings: HookEnding[] = [];
  let hasAllHooks = false;
  const hear = (listing: Listing): void => {
    // Each session lists the same hooks again.
    const parts = listing.parts?.filter(({ kind }) => kind !== 'hook' || !hasAllHooks);
    for (const part of parts ?? []) roster.take(part);
    diagnostics.push(...(listing.diagnostics ?? []));
    endings.push(...(listing.hookEndings ?? []));
    hasAllHooks ||= !!listing.hasAllHooks;
  };
  const conclude = (installation: Installation | undefined, more: Partial<Observation>): Observation => {
    const sent = sessions.steps.map(({ news }) => news);
    const hasSent = (sample: string): boolean => sent.some((news) => news.includes(sample));
    const { events = {}, otherEvents = [], commands } = provider.hooks ?? {};
    const seen: Observation = {
      agent: labelOf(provider),
      plugin: factsOf(plugin, provider, !!installation?.getsPackages),
      parts: roster.parts,
      diagnostics: placeDiagnostics(diagnostics, roster),
      ...joinRuns(sessions.steps, endings, roster.parts, hasSent),
      promises: terms.promises.map((promise) => outcomesOf(promise, trials)),
      configured: Object.keys(config).filter(
        (name) => isVariable(name) || answers.some((one) => one.name === name),
      ),
      hasAllHooks,
      whyUnwatched: commands ? whyUnwatchable(commands) : 'its provider has no `hooks.commands`',
      events: [...Object.values(events).flat(), ...otherEvents],
      tools: [],
      ignores: provider.plugins?.ignores ?? {},
      absentPrograms: [],
      ...more,
    };
    // Only the CLI that a manifest is written for fills in its options.
    const isGiven = (name: string): boolean =>
      isVariable(name) ? name in agent.variables : name in config && !seen.plugin.isBorrowed;
    for (const part of seen.parts) part.settings &&= part.settings.filter((name) => !isGiven(name));
    seen.absentPrograms = absentPrograms(seen, plugin, checkedDir);
    return model.timeline.secrets.maskAll(inAuthorsTerms(seen, roster.places, checkedDir, folders));
  };

  // With no network, these would try again for minutes, and look like a hang.
  await workspace.write({
    '~/.npmrc': 'fetch-retries=0\n',
    '~/.config/pip/pip.conf': '[global]\nretries = 0\n',
  });
  const given = [...Object.entries(config), ...answers.map(({ key, value }) => [key, value] as const)];
  agent.variables = Object.fromEntries(given.filter(([name]) => isVariable(name)));
  // An argument such as HEAD~1 needs a history.
  if (terms.commands.length > 0) await workspace.commit('Second commit');
  const workspaceName = path.basename(folders.root);
  const baseline = await baselineOf(provider, sessions, workspaceName);
  if (typeof baseline === 'string') return conclude(undefined, { brokenCli: baseline });
  roster.builtIn = new Set(baseline.parts);
  trials.without = await new Trial(agent, sessions).run(terms.promises.filter(({ kind }) => kind !== 'mcp'));
  sessions.steps.length = 0;
  sessions.hear = hear;

  let installation: Installation | undefined;
  const inspect = async (): Promise<void> =>
    hear(
      (await provider.plugins?.inspect?.(
        runnerOf(agent),
        installation?.release ?? { url: '', dir: '', plugins: [] },
      )) ?? {},
    );
  const {
    steps: [installing],
  } = await sessions.play({ role: 'event', label: 'the install' }, async () => {
    installation = await agent.installRelease([plugin], { config });
    roster.settleIn(installation.places);
    hear(installation.listing);
    if (!provider.plugins?.inspectsOnlyFaults) await inspect();
  });
  const refusal = installation?.refusal?.message ?? (installation ? undefined : installing.said);
  // What a CLI says as it is killed is no refusal.
  if (installing.ending) return conclude(installation, {});
  if (refusal !== undefined) return conclude(installation, { refusal });

  const first = await new Tour({
    ...{ agent, sessions, roster, projectDir, canHold },
    pluginName: plugin.name,
    argsOf: (part) => terms.commands.findLast(({ name }) => isNamed(part, name, plugin.name))?.value,
    takeOffered: (request) => takeOffered(request, roster, provider, baseline, plugin.name),
    isRefused: ({ file }) =>
      diagnostics.some((one) => one.severity === 'error' && one.file && roster.sourceOf(one.file) === file),
  }).run();
  if (first && !sessions.steps.some(({ ending }) => ending === 'hung')) {
    // Only a module can bring a shell tool of its own.
    const trustsStandIn =
      trials.without.hasProvenStandIn && roster.parts.every(({ kind }) => kind !== 'code');
    trials.with = await new Trial(agent, sessions, trustsStandIn).run(terms.promises);
  }
  if (
    provider.plugins?.inspectsOnlyFaults &&
    roster.parts.some(({ isListed, sample }) => !isListed && sample !== undefined)
  )
    await sessions.play({ role: 'event', label: 'the list of parts' }, inspect);
  const isUnexplained = ({ kind, name, origin, isUp, start }: SeenPart): boolean =>
    kind === 'mcp' &&
    origin === 'listed' &&
    isUp === false &&
    !!start &&
    !/^https?:/.test(start[0] ?? '') &&
    !diagnostics.some(({ part }) => part?.name === name);
  for (const server of roster.parts.filter(isUnexplained))
    diagnostics.push(await wordsOfServer(server, workspace));
  return conclude(
    installation,
    first
      ? { tools: toolsOffered(first), addedTokens: tokensOf(first, workspaceName) - baseline.tokens }
      : {},
  );
}
