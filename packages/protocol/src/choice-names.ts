// A session's host imports this, so it must not import zod.

/** As people type names: in any letter case. */
export function findChoice(among: string[], name: string): string | undefined {
  return among.find((each) => each.toLowerCase() === name.toLowerCase());
}

const MAX_CHOICES_NAMED = 20;

/** An agent may offer hundreds of models. Then those that contain what was typed come first. */
export function someChoices(names: string[], typed: string): string {
  if (names.length <= MAX_CHOICES_NAMED) return names.join(', ');
  const isAlike = (name: string): number => Number(name.toLowerCase().includes(typed.toLowerCase()));
  const first = names.toSorted((one, other) => isAlike(other) - isAlike(one)).slice(0, MAX_CHOICES_NAMED);
  return `${first.join(', ')} and ${names.length - MAX_CHOICES_NAMED} more`;
}
