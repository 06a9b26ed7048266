/** The kinds of ask that do not block their agent. */
export const TASK_KINDS = ['do', 'answer', 'choose'] as const;

export function isTask({ kind }: { kind: string }): boolean {
  return TASK_KINDS.some((each) => each === kind);
}
