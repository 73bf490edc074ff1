// Makes docs/trace.png: runs a failing test on Claude Code, opens its trace in the viewer and takes a screenshot.
import { spawn, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import { createInterface } from 'node:readline';
import { chromium } from '@playwright/test';
import { launchOptions } from '../tests/support/browser.js';

const cli = createRequire(import.meta.url).resolve('@playwright/test/cli');
const dir = 'test-results/picture';

const TEST = `import { expect, test, tool } from 'fleetwright';

test('asks before it writes', async ({ agent, model, workspace }) => {
  model.when({ user: /greeting/ }).call(tool.write('hello.txt', 'hi\\n')).say('Written.');

  const terminal = await agent.launch({ rows: 22 });
  await terminal.submit('add a greeting');
  await expect(terminal).toShow('Do you want to create hello.txt?');
  await terminal.approve();

  await expect(terminal).toShow('Written.');
  await expect(workspace.file('hello.txt')).toHaveContent('hello\\n', { timeout: 300 });
});
`;

async function addressOf(server) {
  for await (const line of createInterface(server.stdout)) {
    const found = /http:\/\/[\d.]+:\d+/.exec(line);
    if (found) return found[0];
  }
  throw new Error('The report server ended without giving its address.');
}

fs.mkdirSync(dir, { recursive: true });
fs.writeFileSync(`${dir}/greeting.spec.ts`, TEST);
fs.writeFileSync(
  `${dir}/playwright.config.ts`,
  "export default { outputDir: 'runs', use: { provider: 'claude', trace: 'on' }, reporter: [['html', { open: 'never', outputFolder: 'report' }]] };",
);
// Outside the checkout, so that the picture shows no path of this machine.
const env = { ...process.env, E2E_RUNS_DIR: '/tmp/e2e-runs' };
spawnSync(process.execPath, [cli, 'test', '-c', dir, '--tsconfig=tsconfig.json'], { env, stdio: 'ignore' });

const server = spawn(process.execPath, [cli, 'show-report', `${dir}/report`, '--host=127.0.0.1', '--port=0']);
const browser = await chromium.launch(launchOptions);
try {
  const url = await addressOf(server);
  const page = await browser.newPage({ viewport: { width: 1400, height: 820 } });
  await page.goto(url);
  await page.getByRole('link', { name: 'asks before it writes' }).first().click();
  await page.getByRole('link', { name: 'View Trace' }).first().waitFor();
  await page.screenshot({ path: `${dir}/report.png`, fullPage: true });
  await page.getByRole('link', { name: 'View Trace' }).first().click();
  await page.getByRole('treeitem').filter({ hasText: 'Do you want' }).last().click();
  await page.getByRole('tab', { name: 'After' }).click();
  await page.getByRole('tab', { name: 'Network' }).click();
  await page.frameLocator('iframe.snapshot-visible').locator('mark').first().waitFor();
  await page.screenshot({ path: 'docs/trace.png' });
} finally {
  await browser.close();
  server.kill();
}
