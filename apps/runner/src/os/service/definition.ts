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
