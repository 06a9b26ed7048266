import { Failure } from '@farhand/protocol';

/** A bare host is HTTPS, unless it is this machine. */
export function serverUrl(typed: string): string {
  const address = typed.trim();
  const scheme = /^(localhost|127(\.\d+){3}|\[::1\])([:/]|$)/i.test(address) ? 'http' : 'https';
  const url = URL.parse(address.includes('://') ? address : `${scheme}://${address}`);
  // A bare port would be read as an IP address.
  if (!url || !['http:', 'https:'].includes(url.protocol) || /^\d+\/?$/.test(address)) {
    throw new Failure('invalid_request', `"${address}" is not a server's address. Give one like https://example.com.`);
  }
  return url.origin + url.pathname.replace(/(\/sign-in)?\/*$/, '');
}
