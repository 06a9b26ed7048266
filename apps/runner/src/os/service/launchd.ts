import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ServiceDefinition, ServiceManager, Step } from './definition.ts';

const DOMAIN = `gui/${process.getuid?.()}`;

function element(tag: 'key' | 'string', text: string): string {
  return `<${tag}>${text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`)}</${tag}>`;
}

function render({ name, command, env, errorLog }: ServiceDefinition): string {
  const variables = Object.entries(env).map(([key, value]) => element('key', key) + element('string', value));
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${element('string', name)}
  <key>ProgramArguments</key>
  <array>
    ${command.map((word) => element('string', word)).join('\n    ')}
  </array>
  <key>EnvironmentVariables</key>
  <dict>
    ${variables.join('\n    ')}
  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>AbandonProcessGroup</key><true/>
  <key>ProcessType</key><string>Interactive</string>
  <key>StandardErrorPath</key>${element('string', errorLog)}
</dict>
</plist>
`;
}

function file(name: string): string {
  return join(homedir(), 'Library/LaunchAgents', `${name}.plist`);
}

/** `bootout` fails for an agent that is not loaded. It returns before the label has gone, and until then `bootstrap` fails. */
function stop(name: string): Step[] {
  return [
    { args: ['bootout', `${DOMAIN}/${name}`], mayFail: true },
    { args: ['print', `${DOMAIN}/${name}`], untilItFails: true },
  ];
}

/** An agent stays loaded when its file is deleted. */
function start(name: string): Step[] {
  return [...stop(name), { args: ['enable', `${DOMAIN}/${name}`] }, { args: ['bootstrap', DOMAIN, file(name)] }];
}

export const launchd: ServiceManager = {
  program: 'launchctl',
  file,
  render,
  probe: { args: ['print', DOMAIN] },
  start,
  restart: start,
  stop,
  advice: [],
  logHint: ({ errorLog }) => errorLog,
};
