import { isLoopbackUrl } from '@farhand/protocol';

/** How to let a phone in, if it cannot open `link`. */
export function deviceAdvice(link: string): string[] {
  if (!isLoopbackUrl(link)) return [];
  const { origin } = new URL(link);
  return [
    'Only this machine can open that. For a phone, get an HTTPS address with either of',
    `  tailscale serve --bg ${origin}`,
    `  cloudflared tunnel --url ${origin}`,
    'and restart with `farhand up --public-url ADDRESS`.',
  ];
}

/** How to get previews to a browser that opens `link`, for a server with no preview address. On loopback it needs none. */
export function previewAdvice(link: string, localUrl: string): string[] {
  if (isLoopbackUrl(link)) return [];
  const { hostname, port } = new URL(link);
  const lead = 'To open previews of dev servers there,';
  if (!hostname.endsWith('.ts.net'))
    return [`${lead} lead a second address to ${localUrl}`, 'and restart with `farhand up --preview-url ADDRESS`.'];
  // Tailscale gives a machine one name, so previews take another port of it.
  const other = port === '8443' ? 10_000 : 8443;
  return [
    `${lead} run`,
    `  tailscale serve --bg --https=${other} ${localUrl}`,
    `and restart with \`farhand up --preview-url https://${hostname}:${other}\`.`,
  ];
}
