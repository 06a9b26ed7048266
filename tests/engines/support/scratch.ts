import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { BASH } from '../../support/platform.ts';

export const ENGINE_BIN_DIR = fileURLToPath(new URL('../node_modules/.bin', import.meta.url));
const INVENTED_KEY = 'scripted-key';

export interface ScratchOptions {
  /** The scripted model server's `url`. */
  modelUrl: string;
  /** Folders that the CLI may work in, besides the scratch `cwd`. */
  folders?: string[];
  /** False leaves every folder untrusted, so that the CLI opens with its trust dialog. */
  trusted?: boolean;
}

export interface Scratch {
  home: string;
  /** An empty folder to work in. */
  cwd: string;
  /** Where the CLI keeps its settings and transcripts. */
  configDir: string;
  /** The whole environment: nothing of the caller's is in it. */
  env: Record<string, string>;
  remove(): void;
}

function emptyScratch(configName: string): Scratch {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'farhand-engine-')));
  const [home, cwd] = [join(root, 'home'), join(root, 'work')];
  const configDir = join(home, configName);
  for (const folder of [configDir, cwd]) mkdirSync(folder, { recursive: true });
  const PATH = [ENGINE_BIN_DIR, dirname(process.execPath), '/usr/bin', '/bin'].join(delimiter);
  return {
    home,
    cwd,
    configDir,
    env: { HOME: home, PATH, USER: 'tester', SHELL: BASH, TERM: 'xterm-256color', LANG: 'C.UTF-8' },
    remove: () => rmSync(root, { recursive: true, force: true, maxRetries: 5 }),
  };
}

function trustedFolders({ cwd }: Scratch, { folders = [], trusted = true }: ScratchOptions): string[] {
  return trusted ? [cwd, ...folders.map((folder) => realpathSync(folder))] : [];
}

function writeJson({ configDir }: Scratch, name: string, value: object): void {
  writeFileSync(join(configDir, name), JSON.stringify(value));
}

/** `settings` becomes the user's own settings.json. Only a `subscription` has usage limits. */
export function claudeScratch(options: ScratchOptions & { settings?: object; subscription?: boolean }): Scratch {
  const scratch = emptyScratch('.claude');
  const projects = trustedFolders(scratch, options).map((folder) => [folder, { hasTrustDialogAccepted: true }]);
  // Until onboarding is complete, the CLI calls its maker's host.
  writeJson(scratch, '.claude.json', { hasCompletedOnboarding: true, projects: Object.fromEntries(projects) });
  if (options.settings) writeJson(scratch, 'settings.json', options.settings);
  Object.assign(scratch.env, {
    CLAUDE_CONFIG_DIR: scratch.configDir,
    ANTHROPIC_BASE_URL: options.modelUrl,
    ...(options.subscription
      ? // Whatever it would ask its maker about the account goes to the scripted server, which refuses to tunnel.
        { CLAUDE_CODE_OAUTH_TOKEN: INVENTED_KEY, HTTPS_PROXY: options.modelUrl, NO_PROXY: '127.0.0.1' }
      : { ANTHROPIC_AUTH_TOKEN: INVENTED_KEY }),
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: '1',
    DISABLE_AUTOUPDATER: '1',
    DISABLE_TELEMETRY: '1',
    DISABLE_ERROR_REPORTING: '1',
  });
  return scratch;
}

/** `config` is TOML for the user's config.toml. Launch with `--no-daemon`, or a server outlives the test. */
export function codexScratch(options: ScratchOptions & { config?: string; defaultModel?: boolean }): Scratch {
  const scratch = emptyScratch('.codex');
  const config = [
    options.defaultModel ? '' : 'model = "scripted"',
    'model_provider = "scripted"',
    'check_for_update_on_startup = false',
    'analytics.enabled = false',
    'feedback.enabled = false',
    'features.plugins = false',
    'features.apps = false',
    'features.daemon_updates = false',
    `model_providers.scripted = { name = "Scripted", base_url = "${options.modelUrl}/v1", wire_api = "responses", env_key = "SCRIPTED_KEY" }`,
    ...trustedFolders(scratch, options).map((folder) => `projects.${JSON.stringify(folder)}.trust_level = "trusted"`),
    options.config ?? '',
  ];
  writeFileSync(join(scratch.configDir, 'config.toml'), config.join('\n'));
  Object.assign(scratch.env, { CODEX_HOME: scratch.configDir, SCRIPTED_KEY: INVENTED_KEY });
  return scratch;
}

/** `settings` is laid over the top level of the user's settings.json. */
export function geminiScratch(options: ScratchOptions & { settings?: object }): Scratch {
  const scratch = emptyScratch('.gemini');
  writeJson(scratch, 'settings.json', {
    security: { auth: { selectedType: 'gemini-api-key' } },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    privacy: { usageStatisticsEnabled: false },
    telemetry: { enabled: false },
    ...options.settings,
  });
  const trust = trustedFolders(scratch, options).map((folder) => [folder, 'TRUST_FOLDER']);
  writeJson(scratch, 'trustedFolders.json', Object.fromEntries(trust));
  Object.assign(scratch.env, { GEMINI_API_KEY: INVENTED_KEY, GOOGLE_GEMINI_BASE_URL: options.modelUrl });
  return scratch;
}

/** `config` is laid over the top level of the user's opencode.json. Its models are `scripted/large` and `scripted/small`. */
export function opencodeScratch(options: ScratchOptions & { config?: object }): Scratch {
  const scratch = emptyScratch('.config/opencode');
  const model = {
    limit: { context: 100_000, output: 1000 },
    modalities: { input: ['text', 'image'], output: ['text'] },
  };
  const scripted = {
    npm: '@ai-sdk/openai-compatible',
    options: { baseURL: `${options.modelUrl}/v1`, apiKey: INVENTED_KEY },
    models: { large: model, small: model },
  };
  const config = { model: 'scripted/large', enabled_providers: ['scripted'], provider: { scripted } };
  writeJson(scratch, 'opencode.json', { ...config, ...options.config });
  Object.assign(scratch.env, {
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
    // Whatever else it would fetch goes to the scripted server, which refuses to tunnel.
    HTTPS_PROXY: options.modelUrl,
    NO_PROXY: '127.0.0.1',
  });
  return scratch;
}
