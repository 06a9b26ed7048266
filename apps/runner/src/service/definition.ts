/** What a service manager is to keep running. */
export interface ServiceDefinition {
  name: string;
  command: string[];
  env: Record<string, string>;
  /** Takes what the command says before its own log is open. */
  errorLog: string;
}

/** One of the commands that make a manager act. */
export type Step = { args: string[]; mayFail?: boolean };

/** A platform's way of running something for as long as the person is logged in. */
export interface ServiceManager {
  program: string;
  file(name: string): string;
  render(service: ServiceDefinition): string;
  /** Fails if there is no manager to talk to. */
  probe: Step;
  start(name: string): Step[];
  stop(name: string): Step[];
  /** Where to read why it does not start. */
  logHint(service: ServiceDefinition): string;
}

/** A service starts with next to nothing. These say where things are; keys for agents are left out. */
const KEPT =
  /^(PATH|SHELL|LANG|LC_\w+|XDG_(CONFIG|DATA|STATE|CACHE)_HOME|NVM_DIR|(HTTPS?|ALL|NO)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|CLAUDE_CONFIG_DIR|CODEX_HOME|GEMINI_CLI_HOME|FARHAND_(?!SESSION_|HOOK_)\w+)$/i;

export function serviceEnvironment(env: NodeJS.ProcessEnv): Record<string, string> {
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) => (value && KEPT.test(name) ? [[name, value]] : [])),
  );
}
