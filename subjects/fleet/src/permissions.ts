import path from 'node:path';
import type { Config } from './config.js';
import type { Flags } from './session.js';

const ACKS = ['shell', 'write', 'network'];

export interface Posture {
  mode: 'ask' | 'unattended' | 'yolo';
  allow: string[];
  deny: string[];
  allowPrivilegeEscalation: boolean;
  acks: { id: string; active: boolean; source: 'cli' | 'env-legacy' | 'config' | 'none' }[];
}

/** What a model wants to do. `target` is a path or a command. */
export interface Wish {
  kind: 'read' | 'write' | 'shell' | 'other';
  target: string;
}

export type Decision = { allowed: true } | { allowed: false; reason: string };

export function postureOf(flags: Flags, config: Config): Posture {
  const sourceOf = (id: string): Posture['acks'][number]['source'] => {
    if (flags.acknowledgeAllSec) return 'cli';
    if (process.env['AGENTS_FLEET_YOLO_LEGACY'] === '1') return 'env-legacy';
    return config.yoloAcks.includes(id) ? 'config' : 'none';
  };
  const acks = ACKS.map((id) => ({ id, active: sourceOf(id) !== 'none', source: sourceOf(id) }));
  const missing = acks.filter((ack) => !ack.active).map((ack) => ack.id);
  if (flags.yolo && missing.length > 0) {
    throw new Error(`--yolo needs these acknowledged: ${missing.join(', ')}. Add --acknowledge-all-sec.`);
  }
  const canAsk = !flags.unattended && flags.prompt === undefined;
  const mode = flags.yolo ? 'yolo' : canAsk ? 'ask' : 'unattended';
  return { mode, ...config.permissions, allowPrivilegeEscalation: config.allowPrivilegeEscalation, acks };
}

function isInside(dir: string, file: string): boolean {
  return (path.resolve(file) + path.sep).startsWith(path.resolve(dir) + path.sep);
}

/** `confinedTo` is a workflow's own folder. It holds even under --yolo: planning changes no code. */
export function decide(wish: Wish, posture: Posture, confinedTo?: string): Decision | 'ask' {
  const refuse = (reason: string): Decision => ({ allowed: false, reason });
  if (posture.deny.includes(wish.kind)) return refuse(`the config denies ${wish.kind}`);
  if (wish.kind === 'read' && isInside('.', wish.target)) return { allowed: true };
  if (confinedTo !== undefined) {
    const inScope = wish.kind === 'write' && isInside(confinedTo, wish.target);
    return inScope ? { allowed: true } : refuse(`this workflow may only write in ${confinedTo}`);
  }
  if (wish.kind === 'shell' && /\b(sudo|doas|su)\b/.test(wish.target) && !posture.allowPrivilegeEscalation) {
    return refuse('privilege escalation is off');
  }
  if (posture.mode === 'yolo' || posture.allow.includes(wish.kind)) return { allowed: true };
  return posture.mode === 'ask' ? 'ask' : refuse('nobody is there to give permission');
}
