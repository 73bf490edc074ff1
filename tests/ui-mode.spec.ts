import { expect } from 'fleetwright';
import { chromiumPath, launchOptions } from './support/browser.js';
import { playwrightCli, playwrightEnv, spec, test } from './support/inline-project.js';

test.skip(!chromiumPath, 'it needs Chromium on PATH or in E2E_CHROMIUM_BIN');
test.use({ launchOptions, viewport: { width: 1400, height: 900 }, trace: 'off', actionTimeout: 40_000 });

test('--ui shows the screen of a finished step while the test still runs', async ({
  inner: _,
  page,
  workspace,
}) => {
  await workspace.write({
    'a.spec.js': spec(`test('endless', async ({ workspace }) => {
      test.setTimeout(0);
      const terminal = await workspace.launch('sh', ['-c', 'echo six times seven is $((6*7)); cat']);
      await terminal.waitFor('seven');
      await terminal.waitForExit({ timeout: 0 });
    });`),
  });
  const server = await workspace.launch(playwrightCli, ['test', '--ui-host=127.0.0.1', '--ui-port=0'], {
    // Playwright then opens no browser of its own.
    env: { ...playwrightEnv(workspace), PWTEST_UNDER_TEST: '1' },
  });
  const url = server.getByText(/http:\/\/127\.0\.0\.1:\d+/);
  await expect(url).toBeOnScreen();
  await page.goto(url.text());

  await page.getByText('a.spec.js').click();
  await page.keyboard.press('ArrowRight');
  await page.getByText('endless').dblclick();
  const trace = page.frameLocator('iframe');
  await trace
    .getByRole('treeitem')
    .filter({ hasText: /Wait for .*seven/ })
    .last()
    .click();

  await expect(trace.frameLocator('iframe.snapshot-visible').locator('body')).toContainText('seven is 42');
});
