import { Failure, isExposedUrl } from '@farhand/protocol';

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

export function refusePlainHttp(url: string): void {
  if (!isExposedUrl(url)) return;
  const cause = `${url} is plain HTTP, so anyone on the way could run commands on this machine.`;
  throw new Failure('invalid_request', `${cause} Use https://, or pass --allow-http on a network that you trust.`);
}
