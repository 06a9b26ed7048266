/** The shell command with which an engine calls the named hook. */
export function hookCommand(hookPath: string, name: string): string {
  return `'${hookPath.replaceAll("'", `'\\''`)}' ${name}`;
}
