import { createECDH, hkdfSync } from 'node:crypto';
import type { VapidKeys } from 'web-push';

/** Derived from the server's secret, so that the pair outlasts a restart and is stored nowhere. */
export function vapidKeys(secret: string): VapidKeys {
  const privateKey = Buffer.from(hkdfSync('sha256', secret, '', 'farhand vapid', 32));
  const curve = createECDH('prime256v1');
  curve.setPrivateKey(privateKey);
  return { publicKey: curve.getPublicKey('base64url'), privateKey: privateKey.toString('base64url') };
}
