/** What a service manager is to keep running. */
export interface ServiceDefinition {
  name: string;
  command: string[];
  env: Record<string, string>;
  /** Takes what the command says before its own log is open. */
  errorLog: string;
}

/** One of the commands that make a manager act. */
export interface Step {
  args: string[];
  mayFail?: boolean;
  /** It is run again for as long as it succeeds. */
  untilItFails?: boolean;
}

/** A platform's way of running something for as long as the person is logged in. */
export interface ServiceManager {
  program: string;
  file(name: string): string;
  render(service: ServiceDefinition): string;
  /** Fails if there is no manager to talk to. */
  probe: Step;
  start(name: string): Step[];
  restart(name: string): Step[];
  stop(name: string): Step[];
  /** What a person should know once it is installed. */
  advice: string[];
  /** Where to read why it does not start. */
  logHint(service: ServiceDefinition): string;
}
