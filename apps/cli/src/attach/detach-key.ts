import { Failure } from '@farhand/protocol';

export type DetachKey = { label: string; pattern: RegExp };

/** Ctrl-H, I, J and M are what Backspace, Tab and Enter send. */
const TYPED = /^(?:ctrl[-+]|c-|\^)([a-gkln-z\]\\])$/;

export function detachKey(typed: string | undefined): DetachKey {
  const key = (typed?.trim().toLowerCase() || 'ctrl-]').match(TYPED)?.[1];
  if (!key) {
    throw new Failure('invalid_request', `FARHAND_DETACH_KEY is "${typed}". Set it to a key such as ctrl-] or ctrl-q.`);
  }
  const code = key.charCodeAt(0);
  const control = `\\x${(code & 0x1f).toString(16).padStart(2, '0')}`;
  // Agents switch terminals to the kitty protocol or to modifyOtherKeys, which spell the key differently.
  const pattern = new RegExp(`${control}|\\x1b\\[${code}(?::\\d*)*;(?:5|69|133|197)(?::1)?u|\\x1b\\[27;5;${code}~`);
  return { label: `Ctrl-${key.toUpperCase()}`, pattern };
}
