import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { type EngineInfo, parseJson } from '@farhand/protocol';
import {
  claudeConfigDir,
  engineEnvironment,
  findProgram,
  INHIBITOR,
  listRepos,
  locateEngine,
  machineEngines,
  selfTest,
} from '@farhand/runner';
import { ifPresent } from '@farhand/runner/state';
import { wantsKeepAwake } from '../daemon/keep-awake.ts';
import { RUNTIME_DIR } from '../install.ts';
import { type Finding, fault, messageOf, ok, warning } from './finding.ts';

const VERSION_DEADLINE_MS = 30_000;
const MANAGED_SETTINGS = `${process.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code'}/managed-settings.json`;

const env = engineEnvironment(process.env);

/** The first of Claude Code's settings files that turns Farhand's hooks off. */
function hooksOffIn(home: string): string | undefined {
  const ofRepos = listRepos(home).flatMap(({ path }) =>
    ['settings.json', 'settings.local.json'].map((name) => join(path, '.claude', name)),
  );
  return [MANAGED_SETTINGS, join(claudeConfigDir(home, env), 'settings.json'), ...ofRepos].find((file) => {
    const settings = Object(parseJson(ifPresent(() => readFileSync(file, 'utf8')) ?? ''));
    return settings.disableAllHooks === true || (file === MANAGED_SETTINGS && settings.allowManagedHooksOnly === true);
  });
}

export async function checkTerminal(home: string): Promise<Finding[]> {
  const { terminal, hook } = await selfTest(home, RUNTIME_DIR).catch((error: unknown) => ({
    terminal: messageOf(error),
    hook: undefined,
  }));
  const elsewhere = 'set FARHAND_HOME to a disk that allows running programs';
  if (terminal)
    return [fault('terminal', `Cannot open a PTY: ${terminal}`, `Reinstall Farhand with this Node, or ${elsewhere}.`)];
  const opened = ok('terminal', 'A session host ran a shell in a real PTY.');
  if (hook) return [opened, fault('hooks', `A hook failed: ${hook}`, `Check that /tmp is writable, or ${elsewhere}.`)];
  const off = hooksOffIn(home);
  if (!off) return [opened, ok('hooks', "A hook's call reached its session.")];
  const fix = 'Remove that setting, so that approvals can be answered from afar.';
  return [opened, warning('hooks', `${off} turns Claude Code's hooks off.`, fix)];
}

async function checkEngine(home: string, { name }: EngineInfo): Promise<Finding> {
  const { engine, file } = locateEngine(home, name, env);
  // A shell or a custom engine may take `--version` for anything.
  if (!engine.record) return ok(name, file);
  const options = { env: { ...env, PATH: env.PATH + delimiter + dirname(file) }, timeout: VERSION_DEADLINE_MS };
  return promisify(execFile)(file, ['--version'], options).then(
    ({ stdout }) => ok(name, `${stdout.trim()}, at ${file}`),
    (error: unknown) => fault(name, messageOf(error), engine.installHint),
  );
}

export async function checkEngines(home: string): Promise<Finding[]> {
  const installed = machineEngines(home).filter((engine) => engine.installed);
  const findings = await Promise.all(installed.map((engine) => checkEngine(home, engine)));
  if (installed.some(({ agent }) => agent)) return findings;
  const fix = 'Install one, as with `npm install -g @anthropic-ai/claude-code`, or `farhand engine add` your own.';
  return [...findings, warning('agents', 'No agent is installed.', fix)];
}

export async function checkRepos(home: string): Promise<Finding[]> {
  const engines = machineEngines(home);
  const repos = listRepos(home);
  const faults = repos.flatMap(({ name, path, engine }) => {
    if (!existsSync(path))
      return fault('repos', `${path} is gone.`, `Restore it, or run \`farhand repo remove ${name}\`.`);
    if (engines.some((one) => one.name === engine && one.installed)) return [];
    const fix = `Install it, or run \`farhand repo add ${path} --engine ENGINE\`.`;
    return fault('repos', `${engine}, the default engine of ${name}, is not installed.`, fix);
  });
  if (repos.length === 0) return [warning('repos', 'There are none.', 'Run `farhand repo add PATH`.')];
  return faults.length ? faults : [ok('repos', repos.map(({ name }) => name).join(', '))];
}

export async function checkSleep(): Promise<Finding[]> {
  const [program] = INHIBITOR;
  if (!wantsKeepAwake())
    return [ok('sleep', 'FARHAND_KEEP_AWAKE is off, so the machine may sleep while an agent works.')];
  if (findProgram(program, env))
    return [ok('sleep', `${program} is there to hold off idle sleep while an agent works.`)];
  return [warning('sleep', `${program} is missing.`, "Turn idle sleep off in the machine's settings.")];
}
