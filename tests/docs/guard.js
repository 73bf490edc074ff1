// The example plugin, and a model for it, as the pages on plugins and on live models need them.
import path from 'node:path';
import fs from 'fs-extra';
import { repo } from '../support/inline-project.js';
import { cloud } from '../support/live.js';

/** Copies the plugin into a folder of the page's project. */
export const copyGuard = (workspace, to = '.') =>
  fs.copySync(path.join(repo, 'subjects/guard'), path.join(workspace.projectDir, to));

/** The variables that make the test's scripted model stand in for Anthropic's API. The mode is left to the page. */
export const standIn = (model) => ({ ...cloud('anthropic', model.url), E2E_LLM: undefined });

export const DOWNLOADS = { coveredBy: 'tests/install.spec.ts' };

/** `check` on one agent, whichever are installed. */
export const ON_CLAUDE = { args: '--agents claude' };
