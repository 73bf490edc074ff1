import { toml } from '../../libraries/lazy.js';
import { shortHash } from '../../text/hash.js';
import { escapedMention, imagesIn, mentioned } from '../attachments.js';
import type { Attached, Attachment } from '../cli.js';

/** It drops an image that a prompt mentions. One that a custom command names is sent, so images take a command. */
export function attach(files: Attachment[]): Attached {
  if (imagesIn(files).length === 0) return { suffix: mentioned(files, escapedMention) };
  const prompt = `{{args}}${mentioned(files, (path) => `@{${path}}`)}`;
  const name = `attach-${shortHash(prompt)}`;
  return { prefix: `/${name} `, files: { [`.gemini/commands/${name}.toml`]: toml.stringify({ prompt }) } };
}
