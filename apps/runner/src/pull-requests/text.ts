import { stripVTControlCharacters } from 'node:util';
import { maskSecrets, storable, WebUrl } from '@farhand/protocol';

/** Other people wrote it, so it is masked, bounded and free of control characters. */
export function forgeText(text: string | null | undefined, maxCharacters: number): string {
  const plain = stripVTControlCharacters(text ?? '')
    .replace(/\r\n?/g, '\n')
    .replace(/(?![\n\t])\p{Cc}/gu, '');
  const masked = maskSecrets(plain).trim();
  return storable(masked.length > maxCharacters ? `${masked.slice(0, maxCharacters - 1)}…` : masked);
}

/** A check may give any address as its own. */
export function webUrl(address: string | null | undefined): string | null {
  return WebUrl.safeParse(address).data ?? null;
}
