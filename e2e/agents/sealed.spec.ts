import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, test as base, tool } from 'fleetwright';

const test = base.extend<{ decoys: { outside: string; inHome: string } }>({
  // The worker gets a home of the test's own making, in a place that the sandbox would otherwise show.
  decoys: [
    async ({}, use, testInfo) => {
      const [outside, home] = [testInfo.outputPath('outside'), testInfo.outputPath('home')];
      for (const dir of [outside, home]) fs.mkdirSync(dir);
      fs.writeFileSync(path.join(home, 'diary'), 'a private line');
      const realHome = os.homedir();
      process.env['HOME'] = home;
      await use({ outside, inHome: path.join(home, 'diary') });
      process.env['HOME'] = realHome;
    },
    { box: true },
  ],
});

test.use({ sandbox: true });
test.skip(
  process.platform !== 'darwin' &&
    !process.env['PATH']?.split(':').some((dir) => fs.existsSync(path.join(dir, 'bwrap'))),
  'the sandbox needs bubblewrap',
);

test(
  'a sealed agent cannot write outside, or read the home',
  { tag: '@scripted' },
  async ({ decoys, agent, model, workspace }) => {
    model
      .when({ user: /tidy/ })
      .call(
        tool.shell(
          `touch inside.txt '${decoys.outside}/a' 2>errors.txt; cat '${decoys.inHome}' 2>>errors.txt`,
        ),
      )
      .say('Tidied.');

    await agent.ask('tidy up');

    await expect(workspace.file('inside.txt')).toExist();
    await expect(workspace.file('errors.txt')).toHaveContent(
      /(Read-only file system|not permitted)\n.*(No such file|not permitted)/,
    );
    expect(fs.readdirSync(decoys.outside)).toEqual([]);
    await expect(model).not.toHaveReceived({ text: 'a private line' });
  },
);
