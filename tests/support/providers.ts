import { test } from './inline-project.js';

const tests = new Map();

/** `test` on a built-in provider. Each `extend` of a worker's option costs a worker, so all files share these. */
export function on(name) {
  if (!tests.has(name)) tests.set(name, test.extend({ provider: [name, { scope: 'worker' }] }));
  return tests.get(name);
}
