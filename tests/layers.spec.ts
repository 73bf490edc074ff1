import { ESLint } from 'eslint';
import { expect, test } from 'fleetwright';
import { repo } from './support/inline-project.js';

test('the linter lets a folder of helpers import only those below it', async () => {
  const eslint = new ESLint({ cwd: repo });
  const refuses = async (file, target) => {
    const [{ messages }] = await eslint.lintText(`import '${target}';`, { filePath: `helpers/${file}.js` });
    return messages.some(({ ruleId }) => ruleId === 'no-restricted-imports');
  };

  expect(await refuses('model/a', '../tokens/meter.js')).toBe(false);
  expect(await refuses('tokens/a', '../model/model.js')).toBe(true);
  expect(await refuses('model/live/a', '../../launch/cli.js')).toBe(true);
  expect(await refuses('model/a', './recordings/file.js')).toBe(false);
  expect(await refuses('model/script/a', '../gateway/exchange.js')).toBe(false);
  expect(await refuses('model/gateway/a', '../script/rule.js')).toBe(true);
  expect(await refuses('model/gateway/a', '../access.js')).toBe(true);
  expect(await refuses('bin/a', '../index.js')).toBe(true);
  expect(await refuses('bin/a', '@playwright/test')).toBe(true);
});
