// Brings about the events that no tool call does, for the hooks that have not run yet.
import fs from 'node:fs';
import path from 'node:path';
import { waitUntil } from '../wait/wait.js';
import { REFUSED_PROMPT } from './driver.js';
import { hooksOf } from './hook-runs.js';
import { admits } from './matcher.js';
import { askingProbes } from './probes/harmless.js';
import { ASYNC_HOOKS_MS, PROMPT } from './sessions.js';
import type { TourParts } from './tour.js';

const FAILURE = /^(StopFailure|errorOccurred)$/i;

export function bringAbout({
  agent,
  sessions,
  roster,
  projectDir,
}: TourParts): Record<'inSession' | 'afterwards', () => Promise<void>> {
  const { provider } = agent;
  /** `source` is what the hook's matcher has to take. */
  const waitsFor = (event: RegExp, source?: string): boolean => {
    const ran = new Set(
      sessions.steps.flatMap((step) => step.runs.flatMap((run) => hooksOf(run, step, roster.parts))),
    );
    return roster.parts.some((part) => {
      const { hook, owner, origin } = part;
      if (!hook?.command || owner || origin === 'stray' || ran.has(part)) return false;
      return event.test(hook.event ?? hook.ownEvent) && (!source || admits(hook.matcher, source));
    });
  };
  const event = (label: string, act: () => Promise<unknown>): Promise<unknown> =>
    sessions.play({ role: 'event', label }, act);
  const prompt = (label = PROMPT): Promise<unknown> => sessions.send('tools', { role: 'event', label });
  const waitsForCompaction = (): boolean =>
    !provider.lacks?.['compact'] && (waitsFor(/compact/i, 'manual') || waitsFor(/^sessionStart$/, 'compact'));
  let hasCompacted = false;

  return {
    async inSession() {
      const { conversation } = sessions;
      hasCompacted = !!conversation?.compact;
      if (hasCompacted && waitsForCompaction()) {
        await event('a compaction', async () => conversation?.compact?.());
        // Some CLIs start the session anew only with the next prompt.
        await prompt();
      }
      if (conversation?.clear && waitsFor(/^sessionStart$/, 'clear'))
        await event('/clear', async () => sessions.conversation?.clear?.());
    },

    async afterwards() {
      if (waitsFor(/^permissionRequest$/i) && !provider.lacks?.['permissions']) {
        await sessions.send('asking', { role: 'event', label: PROMPT }, () => askingProbes(projectDir));
      }
      if (waitsFor(/^InstructionsLoaded$/) && provider.cli?.instructionsFile) {
        await sessions.end();
        fs.writeFileSync(path.join(projectDir, provider.cli.instructionsFile), 'Be brief.\n');
        await prompt();
      }
      if (waitsFor(FAILURE)) {
        await prompt(REFUSED_PROMPT);
        // The CLI does not wait for such a hook, and would cut it short as it exits.
        const holds = (): boolean => agent.hooks.runs().some((run) => FAILURE.test(run.event));
        await waitUntil({ holds, wakeOn: [], pollMs: 50, timeout: ASYNC_HOOKS_MS });
      }
      await sessions.end();
      if (waitsFor(/^sessionStart$/, 'resume') && provider.cli?.resume)
        await event('a resumed session', () =>
          agent.ask(PROMPT).then(() => agent.ask(PROMPT, { resume: true })),
        );

      const compacts = !hasCompacted && waitsForCompaction();
      if (!compacts && !waitsFor(/^sessionEnd$/)) return;
      await event('a session in a terminal', async () => {
        const terminal = await agent.launch({ permissions: 'allow' });
        await terminal.submit(PROMPT);
        await terminal.idle();
        if (compacts) await terminal.compact();
        await terminal.quit();
      });
      await agent.kill();
    },
  };
}
