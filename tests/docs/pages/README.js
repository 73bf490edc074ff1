import fs from 'fs-extra';
import path from 'node:path';
import { expect } from 'fleetwright';
import { copyGuard, DOWNLOADS, ON_CLAUDE } from '../guard.js';

const IN_CI = { notRun: 'it is what runs this test' };

/** A program with the tool `save`, on Anthropic's protocol. */
const NOTES = `#!/usr/bin/env node
import fs from 'node:fs';

if (process.argv[2] === '--help') {
  console.log('Usage: notes PROMPT');
  process.exit();
}
const tools = [{ name: 'save', input_schema: { type: 'object' } }];
const messages = [{ role: 'user', content: process.argv[2] }];
for (;;) {
  const response = await fetch(process.env.ANTHROPIC_BASE_URL + '/v1/messages', {
    method: 'POST',
    headers: { 'x-api-key': process.env.ANTHROPIC_API_KEY ?? process.env.ANTHROPIC_AUTH_TOKEN },
    body: JSON.stringify({ model: 'm', max_tokens: 99, messages, tools }),
  });
  const { content } = await response.json();
  const call = content.find(({ type }) => type === 'tool_use');
  if (!call) break;
  fs.writeFileSync(call.input.path, call.input.text);
  const result = { type: 'tool_result', tool_use_id: call.id, content: 'saved' };
  messages.push({ role: 'assistant', content }, { role: 'user', content: [result] });
}
`;

export default ({ workspace }) => {
  copyGuard(workspace, 'guard');
  // Each way in starts in a folder of its own, with its spec of the page.
  const way = (cwd, spec, passes) => ({
    cwd,
    before: () => fs.copySync(workspace.file(spec).path, path.join(workspace.projectDir, cwd, spec)),
    after: (output) => expect(output).toMatch(passes),
  });
  return {
    files: {
      'notes/notes.js': NOTES,
      'notes/package.json': '{ "type": "module", "bin": "notes.js" }',
      'scenarios/package.json': '{}',
    },
    config: `use: { program: { command: 'notes/notes.js' } }`,
    commands: {
      'npm ci && npm run test:e2e': IN_CI,
      'npm ci && npm test': IN_CI,
      'npx fleetwright install claude codex': DOWNLOADS,
      'npx fleetwright check': {
        ...ON_CLAUDE,
        cwd: 'guard',
        after: (output) => expect(output).toMatch(/git push --force +ok/),
      },
      'npx fleetwright init && npx playwright test': way('notes', 'e2e/note.spec.ts', /\b2 passed/),
      'npx fleetwright init claude codex && npx playwright test': {
        ...way('scenarios', 'e2e/greeting.spec.ts', /\b[12] passed/),
        args: '--workers=1 greeting',
      },
    },
  };
};
