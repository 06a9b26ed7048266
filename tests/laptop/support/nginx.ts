import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { until } from '../../support/wait.ts';

export const NGINX = '/usr/sbin/nginx';

/** Stock nginx with TLS on loopback, and the `location` block that the manual gives. `/broken/` drops upgrades. */
export async function startNginx(dir: string, port: number, upstream: string) {
  const [key, certificate, config, pid] = ['key.pem', 'cert.pem', 'nginx.conf', 'nginx.pid'].map((name) =>
    join(dir, name),
  );
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=localhost';
  const names = ['-addext', 'subjectAltName=DNS:localhost'];
  execFileSync('openssl', [...request.split(' '), ...names, '-keyout', key, '-out', certificate], { stdio: 'ignore' });
  const manual = readFileSync(new URL('../../../docs/devices.md', import.meta.url), 'utf8');
  const location = manual.match(/```nginx\n(.*?)```/s)[1].replace('http://127.0.0.1:4780', upstream);
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((kind) => `${kind}_temp_path ${dir};`);
  writeFileSync(
    config,
    `daemon off; master_process off; pid ${pid}; events {}
    http { access_log off; ${temporary.join(' ')}
      server { listen 127.0.0.1:${port} ssl; ssl_certificate ${certificate}; ssl_certificate_key ${key};
        ${location}
        location /broken/ { proxy_pass ${upstream}/; } } }`,
  );
  const nginx = spawn(NGINX, ['-p', dir, '-c', config, '-e', 'stderr'], { stdio: ['ignore', 'ignore', 'inherit'] });
  const exited = once(nginx, 'exit');
  await until('nginx to listen', () => existsSync(pid));
  return { certificate, stop: () => nginx.kill() && exited };
}
