import fs from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'fleetwright';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

/** It leaves a detached child that ignores SIGTERM, prints a burst, and answers a line. */
const SUBJECT = `setsid sh -c 'trap "" TERM HUP; exec tail -f /dev/null' & seq 2000; printf 'name? '; read name; echo "hello $name"; cat`;

for (let index = 0; index < 500; index++) {
  test(`terminal ${index}`, async ({ workspace }, { annotations }) => {
    collectGarbage();
    const { heapUsed, external } = process.memoryUsage();
    const sample = {
      worker: process.pid,
      fds: fs.readdirSync('/proc/self/fd').length,
      mb: (heapUsed + external) / 2 ** 20,
    };
    annotations.push({ type: 'sample', description: JSON.stringify(sample) });

    const terminal = await workspace.launch('sh', ['-c', SUBJECT], {
      env: { STRESS_RUN: process.env.STRESS_RUN, WORKER: String(process.pid) },
    });
    await expect(terminal).toShow('name? ');
    await terminal.submit(`number ${index}`);

    await expect(terminal).toShow(`hello number ${index}`);
  });
}
