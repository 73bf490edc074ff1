// What providers have in common when they describe the model's questions to the user.
import { asObjects, asString, type JsonObject } from '../text/json.js';

/** A question in the shape that most CLIs took from Claude Code. `more` are a CLI's own fields. */
export function oneQuestion(question: string, choices: string[], more: JsonObject = {}): JsonObject {
  const options = choices.map((label) => ({ label, description: 'One of the choices' }));
  return { questions: [{ question, header: 'Question', options, ...more }] };
}

/** The choices of the first question, in the shape that `oneQuestion` gives. */
export function labelsIn(input: JsonObject): string[] {
  const [first] = asObjects(input['questions']);
  return asObjects(first?.['options']).map((option) => asString(option['label']));
}

/** The key for a list that is numbered from 1. */
export function byNumber(index: number): string[] {
  return [String(index + 1)];
}
