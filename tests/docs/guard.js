// The example plugin, and a model for it, as the pages on plugins and on live models need them.
import path from 'node:path';
import { tool } from 'fleetwright';
import fs from 'fs-extra';
import { repo } from '../support/inline-project.js';
import { cloud } from '../support/live.js';

/** Copies the plugin into a folder of the page's project. */
export const copyGuard = (workspace, to = '.') =>
  fs.copySync(path.join(repo, 'subjects/guard'), path.join(workspace.projectDir, to));

/** The variables that make the test's scripted model stand in for Anthropic's API. The mode is left to the page. */
export const standIn = (model) => ({ ...cloud('anthropic', model.url), E2E_LLM: undefined });

export const verdict = (passed) => JSON.stringify({ passed, quote: '+1.2.3', reason: 'I looked.' });

/** Has Claude Code load a skill and write the changelog, and the judge see that. */
export function scriptRelease(model, match, skill) {
  model.when({ user: /^Condition:[^]*\+1\.2\.3/ }).say(verdict(true));
  // This gateway has no provider, and so takes the skill's text for a new prompt.
  model
    .when({ user: /^Base directory for this skill/ })
    .call(tool.named('Bash', { command: 'echo 1.2.3 > CHANGELOG.md' }))
    .say('Released.');
  model.when(match).call(tool.named('Skill', { skill }));
}

export const DOWNLOADS = { coveredBy: 'tests/install.spec.ts' };

/** `check` on one agent, whichever are installed. */
export const ON_CLAUDE = { args: '--agents claude' };
