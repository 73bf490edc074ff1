import { expect } from 'fleetwright';
import { chromiumPath, launchOptions } from './support/browser.js';
import { CODE_CACHE, config, playwrightCli, spec, test } from './support/inline-project.js';
import { traceEvents } from './support/zips.js';

test.skip(!chromiumPath, 'it needs Chromium on PATH or in E2E_CHROMIUM_BIN');
test.use({ launchOptions, viewport: { width: 1400, height: 900 }, trace: 'off', actionTimeout: 30_000 });
test.slow();

const REPORTERS = `reporter: [['html', { open: 'never' }], ['json', { outputFile: 'report.json' }]]`;
const HOSTILE = '<script>document.title="ran"</script></svg>]]><img src=x>';

async function openReport(page, workspace, title) {
  const server = await workspace.launch(playwrightCli, ['show-report', '--host=127.0.0.1', '--port=0'], {
    env: CODE_CACHE,
  });
  const url = server.getByText(/http:\/\/127\.0\.0\.1:\d+/);
  await expect(url).toBeOnScreen();
  await page.goto(url.text());
  await page.getByRole('link', { name: title }).first().click();
}

/** Picks an action in the viewer, and gives the screen after it. */
async function screenAfter(page, action) {
  await page.getByRole('treeitem').filter({ hasText: action }).last().click();
  await page.getByRole('tab', { name: 'After' }).click();
  return page.frameLocator('iframe.snapshot-visible').locator('body');
}

/** Picks a request in the viewer, and gives the body of its response. */
async function responseBody(page, url) {
  await page.getByRole('tab', { name: 'Network' }).click();
  // Older viewers list the requests with another role, and have a tab of its own for the body.
  const listed = page.getByRole('tabpanel', { name: 'Network' }).getByRole('listitem');
  await page.getByRole('option').or(listed).filter({ hasText: url }).last().click();
  await page.getByRole('tab', { name: 'Response' }).click();
  const name = (await page.getByRole('tab', { name: 'Body' }).isVisible()) ? 'Body' : 'Response';
  await page.getByRole('tab', { name }).click();
  return page.getByRole('tabpanel', { name });
}

test('the report leads into a trace with the screens and the model call of a real agent', async ({
  inner,
  page,
  workspace,
}) => {
  await inner.run({
    'playwright.config.js': config(
      `${REPORTERS}, expect: { timeout: 20_000 }, use: { trace: 'retain-on-failure' }, projects: providerProjects(['claude'])`,
    ),
    'a.spec.js': spec(`test('broken', async ({ agent, model }) => {
      model.when({ user: /greeting/ }).call(tool.write('hello.txt', 'hi')).say('All written.');
      const terminal = await agent.launch();
      await terminal.submit('add a greeting');
      await expect(terminal).toShow('Do you want to create');
      await terminal.approve();
      await expect(terminal).toShow('All written.');
      await expect(terminal).toShow('Goodbye', { timeout: 100 });
    });`),
  });
  await openReport(page, workspace, 'broken');
  await expect(page.getByText("Submit 'add a greeting'")).toBeVisible();
  await expect(page.locator('img[src$=".svg"]')).toHaveJSProperty('naturalHeight', 530);

  await page.getByRole('link', { name: 'View Trace' }).first().click();

  const asking = await screenAfter(page, 'Do you want to create');
  await expect(asking).toContainText('1. Yes');
  await expect(asking.locator('mark')).toContainText(['Do you want to create']);
  await expect(asking).not.toContainText('All written.');
  const done = await screenAfter(page, 'Goodbye');
  await expect(done).toContainText('All written.');
  await expect(done).not.toContainText('1. Yes');

  const { x, y } = await page.locator('.film-strip-frame').last().boundingBox();
  await page.mouse.move(x + 5, y + 5);
  await expect(page.locator('.film-strip-hover img')).toHaveJSProperty('naturalHeight', 530);

  await expect(await responseBody(page, 'messages')).toContainText('All written.');
});

test(
  'markup in the output stays text, beside a page and a second program',
  { tag: '@slow' },
  async ({ inner, page, workspace }) => {
    const { tests } = await inner.run({
      'playwright.config.js': config(
        `${REPORTERS}, use: { trace: 'on', launchOptions: ${JSON.stringify(launchOptions)} }`,
      ),
      'a.spec.js': spec(`test('hostile', async ({ workspace, page }) => {
      const text = ${JSON.stringify(HOSTILE)};
      await page.setContent('<h1>A real page</h1>');
      await workspace.run('node', ['-e', 'console.error("on stderr " + process.env.T)'], { env: { T: text } });
      const terminal = await workspace.launch('printenv', ['T'], { env: { T: text + '\\n漢字|\\nabcd|' } });
      await expect(terminal).toShow('|');
      await expect(terminal).toShow('missing');
    });`),
    });
    const svgText = await page.evaluate(
      (svg) => new DOMParser().parseFromString(svg, 'image/svg+xml').querySelector('text').textContent,
      tests[0].attachments['screen picture (printenv)'],
    );
    expect(svgText).toBe(HOSTILE);
    expect(tests[0].attempts[0].attachments.filter(({ name }) => name === 'trace')).toHaveLength(1);
    expect(traceEvents(tests[0].paths.trace).some((event) => event.browserName === 'chromium')).toBe(true);
    await openReport(page, workspace, 'hostile');
    await expect(page.getByText(HOSTILE).first()).toBeVisible();

    await page.getByRole('link', { name: 'View Trace' }).first().click();

    const screen = await screenAfter(page, 'missing');
    await expect(screen).toContainText(HOSTILE);
    await expect(screen.locator('header')).toContainText('printenv');
    await expect(screen.locator('img, svg, script')).toHaveCount(0);
    const [wide, narrow] = await Promise.all(
      [1, 2].map((row) => screen.locator('main > div').nth(row).locator('span').last().boundingBox()),
    );
    expect(wide.x + wide.width).toBeCloseTo(narrow.x + narrow.width, 0);
    await expect(await screenAfter(page, 'Run node')).toContainText(`on stderr ${HOSTILE}`);
    await expect(await screenAfter(page, 'Set content')).toContainText('A real page');
    await page.getByRole('tab', { name: 'Console' }).click();
    await expect(page.getByRole('tabpanel', { name: 'Console' })).toContainText(`on stderr ${HOSTILE}`);
  },
);
