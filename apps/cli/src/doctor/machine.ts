import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, dirname } from 'node:path';
import { promisify } from 'node:util';
import type { EngineInfo } from '@farhand/protocol';
import {
  BUILT_IN,
  engineEnvironment,
  findProgram,
  listRepos,
  locateEngine,
  machineEngines,
  selfTest,
} from '@farhand/runner';
import { PLATFORM } from '@farhand/runner/state';

import { wantsKeepAwake } from '../daemon/keep-awake.ts';
import { RUNTIME_DIR } from '../install.ts';
import { type Finding, fault, messageOf, ok, warning } from './finding.ts';

const VERSION_DEADLINE_MS = 30_000;

const env = engineEnvironment(process.env);

function disabledHooks(home: string): Finding[] {
  const repoPaths = listRepos(home).map(({ path }) => path);
  const fix = 'Remove that setting, so that approvals can be answered from afar.';
  return BUILT_IN.flatMap((engine) => {
    const file = engine.hooksDisabledBy?.(repoPaths, env);
    return file ? warning('hooks', `${file} turns ${engine.label}'s hooks off.`, fix) : [];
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
  const disabled = disabledHooks(home);
  return [opened, ...(disabled.length > 0 ? disabled : [ok('hooks', "A hook's call reached its session.")])];
}

async function checkEngine(home: string, { name }: EngineInfo): Promise<Finding> {
  const { engine, file } = locateEngine(home, name, env);
  // A shell or a custom engine may take `--version` for anything.
  if (!engine.record || engine.untested) return ok(name, file);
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
  const fix = `${BUILT_IN[0]?.label} is one. ${BUILT_IN[0]?.installHint} Or add your own with \`farhand engine add\`.`;
  return [...findings, warning('agents', 'No agent is installed.', fix)];
}

export async function checkRepos(home: string): Promise<Finding[]> {
  const engines = machineEngines(home);
  const repos = listRepos(home);
  const faults = repos.flatMap(({ name, path, engine }) => {
    if (!existsSync(path))
      return fault(
        'repos',
        `${path} is gone.`,
        `Restore it, or run \`farhand repo add NEW_PATH --moved\` or \`farhand repo remove ${name}\`.`,
      );
    if (engines.some((one) => one.name === engine && one.installed)) return [];
    const fix = `Install it, or run \`farhand repo add ${path} --engine ENGINE\`.`;
    return fault('repos', `${engine}, the default engine of ${name}, is not installed.`, fix);
  });
  if (repos.length === 0) return [warning('repos', 'There are none.', 'Run `farhand repo add PATH`.')];
  return faults.length ? faults : [ok('repos', repos.map(({ name }) => name).join(', '))];
}

export async function checkSleep(): Promise<Finding[]> {
  const [program] = PLATFORM.inhibitor;
  if (!wantsKeepAwake())
    return [ok('sleep', 'FARHAND_KEEP_AWAKE is off, so the machine may sleep while an agent works.')];
  if (findProgram(program, env))
    return [ok('sleep', `${program} is there to hold off idle sleep while an agent works.`)];
  return [warning('sleep', `${program} is missing.`, "Turn idle sleep off in the machine's settings.")];
}
