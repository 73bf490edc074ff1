import fs from 'node:fs';
import { parseArgs } from 'node:util';
import type { SlashCommand } from '../commands/command.js';
import { checkName, inProject, read, save, slugOf } from '../files.js';
import type { Session } from '../session.js';
import { brainstormFile, runBrainstorm } from './brainstorm.js';

const BRIEF = '00-brief.md';
const REQUIREMENTS = '01-requirements.md';
const AMENDMENTS = 'amendments.md';

const PHASES = [
  { file: REQUIREMENTS, task: 'Write the requirements for this feature, numbered REQ-1, REQ-2 and so on.' },
  {
    file: '02-design.md',
    task: 'Write the design for this feature. Cover every requirement, by its number.',
  },
  { file: '03-tasks.md', task: 'Write the tasks for this feature. Cover every requirement, by its number.' },
];

const requirementsIn = (text: string): string[] => [...new Set(text.match(/\bREQ-\d+\b/g))];

/** Writes the phases that the plan does not have yet, each saved before the next begins. */
async function plan(session: Session, slug: string): Promise<void> {
  const folder = inProject('plans', slug);
  const textOf = (file: string): string =>
    fs.existsSync(`${folder}/${file}`) ? read(`${folder}/${file}`) : '';

  for (const { file, task } of PHASES) {
    if (textOf(file)) continue;
    const earlier = [BRIEF, ...PHASES.map((phase) => phase.file), AMENDMENTS].map(textOf).filter(Boolean);
    const prompt = [`${task} Change no code.`, ...earlier].join('\n\n');
    const droppedBy = (draft: string): string[] => {
      const covered = requirementsIn(draft + textOf(AMENDMENTS));
      return requirementsIn(textOf(REQUIREMENTS)).filter((id) => !covered.includes(id));
    };

    let draft = await session.draft(prompt, folder);
    if (droppedBy(draft).length > 0) {
      draft = await session.draft(
        `${prompt}\n\nYour first draft left out ${droppedBy(draft).join(', ')}.`,
        folder,
      );
    }
    const amendments = droppedBy(draft).map((id) => `- Scope change: ${file} leaves out ${id}.\n`);
    if (amendments.length > 0) save(`${folder}/${AMENDMENTS}`, textOf(AMENDMENTS) + amendments.join(''));
    save(`${folder}/${file}`, draft);
    console.log(`Wrote ${folder}/${file}`);
  }
  console.log(`The plan ${slug} is complete.`);
}

function begin(slug: string, brief: string): string {
  const file = inProject('plans', slug, BRIEF);
  if (fs.existsSync(file)) throw new Error(`The plan ${slug} exists already. Use /feature --resume ${slug}.`);
  save(file, brief);
  return slug;
}

function beginFromBrainstorm(slug: string): string {
  if (!fs.existsSync(brainstormFile(checkName('brainstorm', slug))))
    throw new Error(`There is no brainstorm "${slug}".`);
  return begin(slug, read(brainstormFile(slug)));
}

export const feature: SlashCommand = {
  summary: 'Plan a feature: requirements, design and tasks',
  usage: ['--new <description> [--deep-brainstorm]', '--resume <slug>', '--from-brainstorm <slug>'],
  async run(session, args) {
    const { values, positionals } = parseArgs({
      args,
      allowPositionals: true,
      options: {
        new: { type: 'boolean' },
        resume: { type: 'string' },
        'from-brainstorm': { type: 'string' },
        'deep-brainstorm': { type: 'boolean' },
      },
    });
    const description = positionals.join(' ');

    if (values['deep-brainstorm'] && session.flags.unattended) {
      throw new Error('--deep-brainstorm needs a person to steer it, so it cannot run with --unattended.');
    }
    if (values.resume) {
      const slug = checkName('plan', values.resume);
      if (!fs.existsSync(inProject('plans', slug, BRIEF))) throw new Error(`There is no plan "${slug}".`);
      return plan(session, slug);
    }
    if (values['from-brainstorm']) return plan(session, beginFromBrainstorm(values['from-brainstorm']));
    if (!description) throw new Error('Describe the feature: /feature --new "…".');
    if (!values['deep-brainstorm'])
      return plan(session, begin(slugOf(description), `# Feature: ${description}\n`));

    const slug = await runBrainstorm(session, description, 3, 3);
    if (await session.confirm('Plan from this brainstorm? [y/N] '))
      await plan(session, beginFromBrainstorm(slug));
  },
};
