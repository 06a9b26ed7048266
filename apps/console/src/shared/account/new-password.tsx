import type { ReactNode } from 'react';
import { Field } from '../../ui/form.tsx';

export function NewPassword({ label }: { label: string }): ReactNode {
  const limits = { minLength: 10, maxLength: 128, placeholder: 'At least 10 characters' };
  return <Field label={label} name="password" type="password" autoComplete="new-password" {...limits} />;
}
