// Reads which skill an entry of a list wants loaded, or left alone.
import path from 'node:path';
import type { Field } from '../files/field.js';
import type { Skill } from '../plugin/skills.js';
import { isSlipFor } from '../text/pattern.js';
import { type Grader, isAmong, skillsNamed, type Suite } from './case.js';
import { EXPECTED_SKILL, SKILL_NAME } from './list-format.js';

interface TriggerSource {
  entry: Field;
  /** Its file. */
  root: Field;
  /** Its `should_trigger`. */
  wanted: boolean | undefined;
  /** The entry checks nothing else. */
  isAlone: boolean;
}

const COMMON = { weight: 1, isWithOnly: true };

/** The skill that an entry or its file names, else the one that the file is about, else any of the plugin's. */
function skillsMeant(own: Field, common: Field, { skills, tested }: Suite): Skill[] {
  const all = tested ? [tested] : skills;
  const named = own.isSet ? own : common;
  if (!named.isSet) return all;
  const found = skillsNamed(skills, named.text());
  // A skill is often renamed after its evals were written.
  return found.length === 0 && named === common && all.length === 1 ? all : found;
}

/** One grader, or none for an entry that says nothing of it. */
export function readTrigger({ entry, root, wanted: flag, isAlone }: TriggerSource, suite: Suite): Grader[] {
  const { skills, neighbours, plugin } = suite;
  const expected = entry.get(...EXPECTED_SKILL);
  const isStated = EXPECTED_SKILL.some((key) => entry.keys.includes(key));
  const isNone = !expected.isSet || expected.value === '' || expected.value === 'none';
  if (flag === undefined && !isStated) return [];
  const wanted = flag ?? !isNone;
  const name = wanted ? 'loads the skill' : 'does not load the skill';
  if (Array.isArray(expected.value))
    return [
      { ...COMMON, type: 'unsupported', name, reason: 'a list of skills may mean all or any. Name one' },
    ];
  const own = isNone ? entry.get(...SKILL_NAME) : expected;
  const common = root.get(...EXPECTED_SKILL, ...SKILL_NAME);

  if (skills.length === 0) entry.refuse(`${path.basename(plugin)} has no skill that could trigger.`);
  const meant = skillsMeant(own, common, suite);
  if (meant.length > 0) return [{ ...COMMON, type: 'trigger', name, skills: meant, wanted }];
  const named = own.isSet ? own : common;
  const isSlip = skills.some(({ names }) => names.some((one) => isSlipFor(named.text(), one)));
  if (!isAmong(neighbours, named.text()) && (isAlone || isSlip)) {
    const known = skills.map(({ names }) => names[0]).join(', ');
    named.refuse(`there is no skill "${named.text()}". The skills are: ${known}.`);
  }
  const reason = `the skill ${named.text()} is no part of ${path.basename(plugin)}`;
  return [{ ...COMMON, type: 'unsupported', name, reason }];
}
