import { createHash, randomBytes, randomInt } from 'node:crypto';

/** The prefix lets a person, or a secret scanner, tell what a leaked value is. */
export function newSecret(prefix: 'fh' | 'fhr' | 'fhs' | 'fhi' | 'fhd' | 'fho' | 'fhf'): string {
  return `${prefix}_${randomBytes(32).toString('base64url')}`;
}

/** These secrets are 256 random bits, so a fast hash is enough. */
export function hashSecret(secret: string): string {
  return createHash('sha256').update(secret).digest('hex');
}

/** No vowels, so that a code spells nothing, and no digits to mistake for letters. */
export const CODE_LETTERS = 'BCDFGHJKLMNPQRSTVWXZ';

/** A short-lived code that a person may have to type. */
export function newTypedCode(length: number): string {
  return Array.from({ length }, () => CODE_LETTERS[randomInt(CODE_LETTERS.length)]).join('');
}
