import { read } from '../manual.js';

export default {
  files: { 'acme.js': read('tests/docs/acme.js') },
  config: `projects: [{}], use: { program: { command: './acme.js', args: ['--notice'] } }`,
};
