import { expect } from 'fleetwright';
import { paths, prompts } from './contract.js';
import { quoting, SOURCE, test } from './fleet.js';

test('code-review-git-range', { tag: '@workflow' }, async ({ fleet, model, workspace }) => {
  await workspace.write(SOURCE);
  await workspace.commit('Add the source');
  await workspace.write({
    'src/parse.ts': 'export function parseAge(text: string) {\n  return eval(text);\n}\n',
  });
  await workspace.commit('Add a parser');
  model.when({ user: prompts.review }).reply(quoting(/(?<=function )\w+/g));

  await fleet.output('/code-review HEAD~1..HEAD');

  await expect(workspace.file(paths.review)).toHaveContent(/src\/parse\.ts[\s\S]*parseAge/);
  await expect(workspace.file(paths.review)).not.toHaveContent(/averageOf/);
});
