import { hkdfSync } from 'node:crypto';
import { CompactEncrypt, compactDecrypt, errors } from 'jose';
import type { InOrg } from './context.ts';

type Keyed = Pick<InOrg, 'secret' | 'orgId'>;

/** Each org has its own, so a value that is copied to another org does not open there. */
function keyOf({ secret, orgId }: Keyed): Uint8Array {
  return new Uint8Array(hkdfSync('sha256', secret, orgId, 'farhand sealed', 32));
}

/** Encrypts a secret that the server must be able to read again. */
export function seal(ctx: Keyed, value: unknown): Promise<string> {
  return new CompactEncrypt(Buffer.from(JSON.stringify(value)))
    .setProtectedHeader({ alg: 'dir', enc: 'A256GCM' })
    .encrypt(keyOf(ctx));
}

/** Undefined if it was sealed under another secret. */
export async function unseal<Value>(ctx: Keyed, sealed: string): Promise<Value | undefined> {
  try {
    return JSON.parse(Buffer.from((await compactDecrypt(sealed, keyOf(ctx))).plaintext).toString());
  } catch (error) {
    if (error instanceof errors.JWEDecryptionFailed) return undefined;
    throw error;
  }
}
