import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ServiceDefinition, ServiceManager, Step } from './definition.ts';

/** systemd reads JSON's escapes, and expands `%` everywhere. */
function quote(text: string): string {
  return JSON.stringify(text).replaceAll('%', '%%');
}

function render({ command, env }: ServiceDefinition): string {
  // It also expands `$`, in arguments only.
  const words = command.map((word, index) => quote(index === 0 ? word : word.split('$').join('$$')));
  return `[Unit]
Description=Farhand
StartLimitIntervalSec=0

[Service]
ExecStart=${words.join(' ')}
${Object.entries(env)
  .map(([name, value]) => `Environment=${quote(`${name}=${value}`)}`)
  .join('\n')}
Restart=on-failure
RestartSec=5
# Sessions outlive the daemon, and it outlives a session that runs out of memory.
KillMode=process
OOMPolicy=continue

[Install]
WantedBy=default.target
`;
}

function user(...args: string[]): Step {
  return { args: ['--user', ...args] };
}

export const systemd: ServiceManager = {
  program: 'systemctl',
  file: (name) => join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'systemd/user', `${name}.service`),
  render,
  probe: user('show-environment'),
  start: (name) => [user('daemon-reload'), user('enable', `${name}.service`), user('restart', `${name}.service`)],
  restart: (name) => [user('restart', `${name}.service`)],
  stop: (name) => [user('disable', '--now', `${name}.service`)],
  advice: ['To keep sessions alive after you log out, run `loginctl enable-linger`.'],
  logHint: ({ name }) => `\`journalctl --user -u ${name}\``,
};
