import { createHmac } from 'node:crypto';
import { Failure } from '@farhand/protocol';
import { basePathOf, isLocalName, type ServerConfig } from '../../platform/config.ts';
import type { Platform } from '../../platform/context.ts';
import type { WorkspaceKey } from '../../session/workspace.ts';

type Settings = Pick<Platform, 'config' | 'secret'>;

const NAME = /^(p\d{1,5}-[\da-f]{10})([\da-f]{10})$/;

function digest(secret: string, text: string): string {
  return createHmac('sha256', secret).update(`preview-name:${text}`).digest('hex').slice(0, 10);
}

/** One DNS label. It stays the same, so a page keeps its storage, and its second half shows that this server made it. */
export function previewName(secret: string, { repoId, worktree }: WorkspaceKey, port: number): string {
  const first = `p${port}-${digest(secret, `${repoId}/${worktree}`)}`;
  return first + digest(secret, first);
}

/** Whether all previews have one origin, which shows the one that a browser opened last. */
export function sharesOneOrigin({ previewUrl }: ServerConfig): boolean {
  return previewUrl !== undefined && !previewUrl.includes('*');
}

/** The origin of a preview for a browser that has the console at `page`, with `*` where its name goes. */
export function originPattern(config: ServerConfig, page: URL): string | Failure {
  const { previewUrl } = config;
  const isLocal = isLocalName(page.hostname);
  if (previewUrl && (isLocal || !isLocalName(new URL(previewUrl).hostname))) return previewUrl;
  if (isLocal) {
    // The browser's port may be a tunnel's. A proxy that adds TLS or a path serves only the console.
    const isDirect = page.protocol === 'http:' && basePathOf(config) === '';
    return new URL(`http://*.localhost:${isDirect ? page.port : config.port}`).origin;
  }
  return new Failure(
    'conflict',
    `Previews have no address that this browser can reach. Set FARHAND_PREVIEW_URL on the server to a second address that leads to it, such as https://${page.hostname}:8443 or https://*.preview.example.com, and restart it.`,
  );
}

/** The preview's name, if this host is one name under the wildcard. */
function nameIn({ previewUrl = 'http://*.localhost' }: ServerConfig, hostname: string): RegExpExecArray | null {
  const [label = '', ...parents] = hostname.split('.');
  return new URL(previewUrl).hostname === ['*', ...parents].join('.') ? NAME.exec(label) : null;
}

export function isOwnPreviewName({ config, secret }: Settings, hostname: string): boolean {
  const [, first = '', proof] = nameIn(config, hostname.toLowerCase()) ?? [];
  return proof === digest(secret, first);
}

/** Whether a request with this `Host` header is for that origin. A name of its own needs no port, which a proxy may drop. */
export function isHostOf(config: ServerConfig, origin: string, host: string | undefined): boolean {
  const wanted = new URL(origin);
  const given = URL.parse(`${wanted.protocol}//${host ?? ''}`);
  return sharesOneOrigin(config) ? given?.host === wanted.host : given?.hostname === wanted.hostname;
}

export function isPreviewHost(config: ServerConfig, host: string = ''): boolean {
  if (sharesOneOrigin(config)) return isHostOf(config, config.previewUrl as string, host);
  return /^p\d/i.test(host) && nameIn(config, host.toLowerCase().replace(/:\d*$/, '')) !== null;
}
