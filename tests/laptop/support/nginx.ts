import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { until } from '../../support/wait.ts';

export const NGINX = '/usr/sbin/nginx';

/** Writes a self-signed certificate for these names where `runNginx` looks for it, and returns its file. */
export function makeCertificate(dir: string, names: string[]): string {
  const [key, certificate] = ['key.pem', 'cert.pem'].map((name) => join(dir, name));
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=${names[0]}`;
  const alternatives = ['-addext', `subjectAltName=${names.map((name) => `DNS:${name}`)}`];
  const files = ['-keyout', key, '-out', certificate];
  execFileSync('openssl', [...request.split(' '), ...alternatives, ...files], { stdio: 'ignore' });
  return certificate;
}

/** The `location` blocks that the manual gives. */
export function manualLocations(upstream: string): { console: string; previews: string } {
  const manual = readFileSync(new URL('../../../docs/devices.md', import.meta.url), 'utf8');
  const [console, previews] = [...manual.matchAll(/```nginx\n(.*?)```/gs)].map(([, block]) =>
    block.replace('http://127.0.0.1:4780', upstream),
  );
  return { console, previews };
}

/** Stock nginx with TLS on loopback. Each of `servers` is a port and the rest of its `server` block. */
export async function runNginx(dir: string, servers: [port: number, block: string][]) {
  const [config, pid] = ['nginx.conf', 'nginx.pid'].map((name) => join(dir, name));
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((kind) => `${kind}_temp_path ${dir};`);
  writeFileSync(
    config,
    `daemon off; master_process off; pid ${pid}; events {}
    http { access_log off; ${temporary.join(' ')} server_names_hash_bucket_size 128;
      ssl_certificate ${join(dir, 'cert.pem')}; ssl_certificate_key ${join(dir, 'key.pem')};
      ${servers.map(([port, block]) => `server { listen 127.0.0.1:${port} ssl; ${block} }`).join('\n')} }`,
  );
  const nginx = spawn(NGINX, ['-p', dir, '-c', config, '-e', 'stderr'], { stdio: ['ignore', 'ignore', 'inherit'] });
  const exited = once(nginx, 'exit');
  await until('nginx to listen', () => existsSync(pid));
  return { stop: () => nginx.kill() && exited };
}

/** The console as the manual serves it, as `localhost`. `/broken/` drops upgrades. */
export async function startNginx(dir: string, port: number, upstream: string) {
  const certificate = makeCertificate(dir, ['localhost']);
  const block = `${manualLocations(upstream).console} location /broken/ { proxy_pass ${upstream}/; }`;
  return { certificate, ...(await runNginx(dir, [[port, block]])) };
}
